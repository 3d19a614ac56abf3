size: 1000000
ratio: 0.5
text: "a<b"
unset: null
list: [1, true, {a: b}]
