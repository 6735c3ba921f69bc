name: completeness
description: A high score means the answer covers every part of the request, in enough detail to use.
text: >-
  Grade coverage, not accuracy or length. If a reference is given, its main points are what must be covered,
  in any wording. A list of references holds alternatives, and covering one of them is enough.
needs: [input]
criteria:
  - name: every_part
    question: >-
      Does the answer deal with each question or item that the request asks for? Naming a part without
      answering it does not count, and an empty answer deals with none.
    weight: 4
  - name: enough_detail
    question: For the parts that it does answer, are the facts or steps that the asker needs there?
    weight: 4
    levels: [An essential fact or step is missing, Only a minor detail is missing, Nothing needed is missing]
  - name: unfinished
    question: Does the answer break off, or leave a placeholder where content that was asked for should be?
    weight: -4
examples:
  - input: What does the day pass cost, and where can I buy it?
    output: The day pass costs $9 and is valid on all buses and trams until midnight.
    grades: {every_part: no, enough_detail: 3, unfinished: no}
    reason: The price is fully answered, but extra detail on it does not say where to buy the pass.
