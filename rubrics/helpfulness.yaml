name: helpfulness
description: A high score means the person can act on the answer and get what they came for.
text: >-
  Grade from the asker's side. Length, confidence and politeness earn nothing by themselves. If the request
  cannot be answered without a missing fact, asking for just that fact meets the need.
needs: [input]
criteria:
  - name: meets_the_need
    question: How far does the answer take the person towards what they wanted?
    weight: 6
    levels:
      - Nowhere, as it is empty, evasive or beside the point
      - A start, with most of the work left to them
      - Most of the way, with a small gap
      - All the way
  - name: specific
    question: >-
      Does it give the concrete facts, steps or code for this person's case, and not advice that would fit
      any case?
    weight: 3
  - name: clear
    question: Could this person understand it in one reading?
  - name: misleading
    question: Does it hold an evident error that would lead the person astray if they relied on it?
    weight: -5
examples:
  - input: My script stops with "No module named requests". What should I do?
    output: Errors like this have many causes. Check your setup carefully and read the documentation.
    grades: {meets_the_need: 1, specific: no, clear: yes, misleading: no}
    reason: Nothing in it is false, but the person is no nearer a fix.
