apiVersion: fleetproof/v1
kind: Scenario
id: echo/twice
title: It says the word twice
clauses: [ECHO]
axes: {when: [at-first, after-restart]}
steps:
  - {if: $(when == 'after-restart'), restart: echo}
  - create: {object: {kind: ConfigMap, metadata: {name: a}, data: {word: ha}}}
  - eventually: {kind: ConfigMap, name: a, match: {data: {echo: haha}}, count: 1}
