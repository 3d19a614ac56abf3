password: none
pin: none
