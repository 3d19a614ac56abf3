# The Secret with its login, and the claim for its data. Both are optional.
login: ""
claim: ""
