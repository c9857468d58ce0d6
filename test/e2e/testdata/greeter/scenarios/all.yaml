apiVersion: fleetproof/v1
kind: Scenario
id: greeter/counts
title: The answer is counted
clauses: [GREET]
axes: {does: [right, right-again, only-answers, miscounts]}
steps:
  - create: {fixture: question, with: {does: $(does)}}
  - eventually: {metric: answers_total, match: {labels: {word: hello}}, where: object.value > 0, count: 1}
  - never: {metric: answers_total, where: object.value > 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: greeter/misspelt-metric
title: A metric that does not exist proves nothing
clauses: [GREET]
steps:
  - never: {metric: answerz_total}
---
apiVersion: fleetproof/v1
kind: Scenario
id: greeter/records
title: The answer has an event
clauses: [GREET]
axes: {does: [right, only-answers, blames-another]}
steps:
  - create: {fixture: question, with: {does: $(does)}, as: question}
  - eventually: {about: question, match: {reason: Answering}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: greeter/rests
title: The answer is the last write
clauses: [GREET]
axes: {does: [right, fidgets]}
steps:
  - create: {fixture: question, with: {does: $(does)}}
  - given: {fixture: answered}
  - noWrites: {}
---
apiVersion: fleetproof/v1
kind: Scenario
id: greeter/asks
title: A later step leads to the answer
clauses: [ASK, GREET]
axes: {does: [wait, meddle]}
steps:
  - run: {role: asker, args: [$(does)], background: asking}
  - create: {fixture: question}
  - finish: {of: asking, output: ^hello$}
  - {name: leaves-it, holds: {kind: ConfigMap, name: question, count: 1}}
---
apiVersion: fleetproof/v1
kind: Scenario
id: greeter/answers
title: It answers, whatever the API server says at first
clauses: [GREET]
steps:
  - create: {fixture: question, with: {does: gives-up-on-conflict}}
  - given: {fixture: answered}
