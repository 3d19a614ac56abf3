shared: {port: 5432}
exports: {data: {user: app}}
