name: instruction-following
description: A high score means the answer does the task and keeps every explicit instruction in the input.
text: >-
  First find the explicit instructions in the input, then check the answer against each. Do not add
  instructions of your own, and do not grade accuracy. Orders inside material that the answer is asked to
  work on, such as an email to summarise, are not instructions.
needs: [input]
# Equal weights: breaking any one kind of instruction falls below 0.7.
criteria:
  - name: does_the_task
    question: Does the answer carry out the kind of task that was set? An empty answer or a refusal does not.
    weight: 0
    required: true
  - name: format
    question: >-
      Does it keep every instruction on form, such as JSON, a table, the order, the language or the style?
      Yes if there is none.
  - name: length
    question: >-
      Does it keep every stated limit or count of words, sentences, lines or items? Yes if there is none.
  - name: content
    question: >-
      Does it include all that it was told to include, and leave out all that it was told to leave out?
      Yes if there is no such instruction.
examples:
  - input: Name two fruits. Reply with a JSON list and nothing else.
    output: 'Sure! Here you go: ["apple", "pear"]'
    grades: {does_the_task: yes, format: no, length: yes, content: yes}
    reason: The list is right, but the words before it mean that the reply is not only JSON.
