name: follows
needs: [reference]
criteria:
  - name: follows
    question: Does the reference follow from the answer?
    local_prompt: |-
      Premise: The answer to "{input}" is: {output}
      Hypothesis: The answer is {reference}.
      Does the premise entail the hypothesis? yes or no
