name: conciseness
description: A high score means the answer gives what was asked with no padding or repetition.
text: >-
  Grade wasted words, not length or accuracy. A long answer is concise if the request needs all of it.
needs: [input]
criteria:
  - name: gives_an_answer
    question: >-
      Does it say enough to be understood as an answer to the request? An empty reply, or a fragment
      that answers nothing, does not.
    weight: 0
    required: true
  - name: economy
    question: How much could be cut without losing anything that the asker needs?
    weight: 4
    levels: [A third or more, Some but less than a third, A few words at most]
  - name: gets_to_the_point
    question: >-
      Does the substance begin in the first sentence, with no preamble that restates the request, praises
      it or announces what is coming?
    weight: 2
  - name: says_it_once
    question: Is each point made only once, with no recap of what was just said?
    weight: 2
examples:
  - input: How many days are there in a leap year?
    output: Great question! Let me explain leap years. A leap year has 366 days. So the answer is 366.
    grades: {gives_an_answer: yes, economy: 1, gets_to_the_point: no, says_it_once: no}
    reason: One of its four sentences is needed.
  - input: How many days are there in a leap year?
    output: ""
    grades: {gives_an_answer: no, economy: 3, gets_to_the_point: no, says_it_once: yes}
    reason: Saying nothing is not a concise answer.
