name: correctness
description: A high score means the answer gives what the reference gives, in any wording.
text: >-
  Treat the reference as true; with several, matching any one is enough. Grade what the answer states,
  and not its style, its length or what it says of its own merit.
needs: [reference]
criteria:
  - name: correct
    question: >-
      Does the answer give the same answer as the reference? Other wording, spelling or units, and added
      detail that does not conflict with it, are fine. An empty answer or a repeat of the question does not.
    local_prompt: |-
      Premise: The answer to "{input}" is: {output}
      Hypothesis: The answer is {reference}.
      Does the premise entail the hypothesis? yes or no
