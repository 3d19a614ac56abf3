bases: [../base]
namePrefix: new-
commonLabels: {stage: new}
