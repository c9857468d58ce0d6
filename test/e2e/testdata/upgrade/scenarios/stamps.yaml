apiVersion: fleetproof/v1
kind: Scenario
id: upgrade/stamps
title: The old release stamps the first Thing, and the new one the second, which has a new field
clauses: [STAMP]
axes: {first: [left, restamped, missed]}
steps:
  - create: {object: {kind: Thing, metadata: {name: $(first)-$(cell)}}, as: first}
  - eventually: {of: first, match: {stamp: old}, count: 1}
  - create: {object: {kind: Thing, metadata: {name: second-$(cell)}, size: 2}, as: second}
  - eventually: {of: second, match: {stamp: new, size: 2}, count: 1}
  - eventually: {of: first, match: {stamp: old}, count: 1}
