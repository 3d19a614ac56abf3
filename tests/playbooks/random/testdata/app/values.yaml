color: red
tier: gold
