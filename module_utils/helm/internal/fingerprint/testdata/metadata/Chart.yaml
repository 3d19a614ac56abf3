apiVersion: v2
name: metadata
version: 1.2.3-rc.1+build
kubeVersion: ">=1.20.0-0 <9"
description: "Every field, with what JSON escapes: <b> & \"é\""
type: application
keywords: [shop, web]
home: https://example.com/shop?a=1&b=2
sources: [https://example.com/source, https://example.com/mirror]
maintainers:
  - {name: One, email: one@example.com, url: "https://example.com/one"}
  - {name: Two}
icon: https://example.com/icon.png
appVersion: "4.5"
deprecated: true
condition: shop.enabled
tags: front,back
annotations: {z: last, a: first}
