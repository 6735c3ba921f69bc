name: mentions
needs: [reference]
criteria:
  - name: mentions
    question: Does the answer mention the reference?
    local_prompt: |-
      Text: {output}
      Does the text mention {reference}? yes or no
