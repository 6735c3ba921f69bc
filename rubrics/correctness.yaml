name: correctness
description: A high score means the answer gives what the reference gives, in any wording, and commits to it.
text: >-
  Treat the reference as true; with several, matching any one is enough. Grade what the answer states,
  and not its style, its length or what it says of its own merit.
needs: [reference]
criteria:
  - name: correct
    question: >-
      Does the answer give the same answer as the reference? Other wording, spelling or units are fine,
      and so is added detail that does not conflict with it.
    local_prompt:
      - |-
        Premise: The answer to "{input}" is: {output}
        Hypothesis: The answer is {reference}.
        Does the premise entail the hypothesis? yes or no
      - |-
        Premise: The answer to "{input}" is: {reference}
        Hypothesis: The answer is {output}.
        Does the premise entail the hypothesis? yes or no
  - name: commits
    question: >-
      Does the answer commit to an answer, whether right or wrong? It does not if it is empty, only repeats
      the question, only says what the answer is not, or offers competing guesses. A list is fine where
      the question calls for one.
    weight: 0
    required: true
    local_check: commitment
examples:
  - input: How long is a marathon?
    reference: 42.195 km
    output: About 26.2 miles, a distance that was fixed in 1921.
    grades: {correct: yes, commits: yes}
    reason: It is the same distance in other units, and the added detail does not conflict with it.
  - input: Which planet has the shortest day?
    reference: Jupiter
    output: Saturn, Jupiter or Neptune.
    grades: {correct: no, commits: no}
    reason: The reference is only one of three guesses.
