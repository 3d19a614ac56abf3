a: file
b: file
c: file
