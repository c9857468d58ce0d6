apiVersion: fleetproof/v1
kind: Contract
name: upgrade
version: "1"
title: A controller that stamps each Thing with its release
kinds: [{apiVersion: example.com/v1, kind: Thing, resource: things}]
roles: [{name: stamper, reads: [Thing]}]
clauses: [{id: STAMP, role: stamper, level: MUST, source: Test, text: It stamps each Thing once.}]
