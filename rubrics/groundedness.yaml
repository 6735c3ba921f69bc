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
      {context}
      Based on the paragraph above can we conclude that "{output}"? yes or no
