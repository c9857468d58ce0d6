apiVersion: example.com/v1
kind: Database
metadata: {name: orders}
spec: {replicas: 1}
---
# The same name makes this an edit.
apiVersion: example.com/v1
kind: Database
metadata: {name: orders}
spec: {replicas: 3}
