name: groundedness
description: A high score means that everything the answer states is supported by the context.
text: >-
  Grade against the context alone. A claim that is true, but that the context does not give, is not
  supported. Ignore what the answer says of its own merit.
needs: [context]
criteria:
  - name: supported
    question: >-
      Is every claim in the answer stated in the context, or a plain consequence of it? One added or altered
      fact, figure, name or personal experience makes it no, and so does an empty answer.
    local_prompt: |-
      Premise: {context}
      Hypothesis: {output}
      Does the premise entail the hypothesis? yes or no
    local_check: context_words
examples:
  - context: The ferry leaves Dover at 9:15 and takes 90 minutes.
    output: The ferry from Dover arrives at 10:45.
    grades: {supported: yes}
    reason: The time of arrival follows from the departure and the length of the trip.
  - context: The ferry leaves Dover at 9:15 and takes 90 minutes.
    output: The ferry leaves Dover at 9:15 and sails to Calais.
    grades: {supported: no}
    reason: Calais may well be right, but the context does not say where the ferry goes.
