CREATE TABLE IF NOT EXISTS products (id integer PRIMARY KEY, name text NOT NULL);
