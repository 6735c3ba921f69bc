name: same
needs: [reference]
criteria:
  - name: same
    question: Does the answer mean the same as the reference?
    local_prompt: |-
      Question: {input}
      Answer 1: {reference}
      Answer 2: {output}
      Do the two answers mean the same? yes or no
