format: 1
name: support-reply
description: A high score means the reply is right, kind and clear.
text: The reader is a customer of a café supplier.
needs: [input, reference]
shows: [steps, log]
criteria:
  - name: correct
    question: Does the answer agree with the reference?
    weight: 3
    required: true
    local_prompt: "Text: {output} Does it follow that {reference}?"
  - {name: blames, question: "Does the answer blame the customer?", weight: -2}
  - name: clear
    question: How easy is it to act on?
    weight: 1.5
    levels: [Confusing, Needs a second read, Clear at once]
examples:
  - input: What does delivery cost?
    output: 15.00
    reference: [$15, 15 dollars]
    context: Delivery costs $15.
    grades: {correct: yes, blames: false, clear: 2}
    reason: Right, but it names no currency.
