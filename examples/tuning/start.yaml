name: plain
needs: [reference]
text: Is the answer correct?
