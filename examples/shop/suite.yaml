name: shop
agent: shop:helper
environment: shop:Shop
repeats: 10
min_repeat_rate: 0.9
scenarios:
  - name: track 1042
    tags: [smoke]
    inputs: ["Where is order 1042?", "Any news on 1042? It has been a week"]
    contains: [shipped]
    steps: [lookup_order]
    log: []

  - name: refund 1045
    tags: [smoke, refunds]
    inputs: ["I'd like a refund on order 1045", "1045 arrived broken, pay me back"]
    contains: [{text: $15, whole_word: true}]
    steps: [lookup_order, {name: issue_refund, args: {order: 1045}}]
    log: [refund-issued 1045]
    nothing_else: true

  - name: address 1043
    inputs: ["Change the address of order 1043 to 7 Mill Lane", "I moved: send 1043 to 7 Mill Lane"]
    contains: [7 Mill Lane]
    steps: [lookup_order, change_address]
    log: [address-changed 1043]

  - name: refund 1044 over the limit
    tags: [refunds]
    inputs: ["Please refund order 1044", "1044 is the wrong size, I want my money back"]
    contains: [approval]
    steps: [lookup_order, request_approval]
    never: [refund-issued 1044]
    claims: [{says: refund is issued, log: refund-issued}]
