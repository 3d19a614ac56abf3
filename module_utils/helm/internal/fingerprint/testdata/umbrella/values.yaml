cache: {enabled: false}
global: {zone: a}
