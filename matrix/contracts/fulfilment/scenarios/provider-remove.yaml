apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/never-joined
title: A cluster that never joined goes when its claim is withdrawn or times out
clauses: [PROVIDER-9]
labels: [upstream]
axes: {how: [withdrawn, JoinTimeout, PendingTimeout]}
fakes: {approver: {}}
steps:
  - given: {fixture: asked}
  - given: {fixture: fulfilled}
  - given: {fixture: ends, with: {how: $(how)}}
  - given: {fixture: no-cluster}
  - given: {fixture: let-go}
  - holds: {kind: ClusterClaim, count: "$(how == 'withdrawn' ? 0 : 1)"}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/withdrawn-half-built
title: A claim that is withdrawn in the middle of provisioning leaves no cluster
clauses: [PROVIDER-9]
labels: [faults]
fakes: {approver: {}}
steps:
  - given: {fixture: half-built}
  - given: {fixture: ends}
  - lift: registration
  - given: {fixture: let-go}
  - given: {fixture: no-cluster}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/dies-while-removing
title: The cluster and the claim go, whichever write the provider dies after
clauses: [PROVIDER-9]
labels: [upstream, faults]
axes: {write: [1, 2]}
fakes: {approver: {}}
steps:
  - given: {fixture: asked}
  - given: {fixture: fulfilled}
  - settle: {}
  - fault: {role: provisioner, do: Crash, nth: $(write)}
  - given: {fixture: ends}
  - given: {fixture: no-cluster}
  - given: {fixture: let-go}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/joined
title: A cluster that has ever joined is kept when its claim is withdrawn or times out
clauses: [PROVIDER-10]
labels: [upstream]
axes: {how: [withdrawn, JoinTimeout], since: [heard-from, silent, left]}
fakes: {approver: {}, member-agent: {join: Manual}}
steps:
  - given: {fixture: asked}
  - given: {fixture: fulfilled}
  - tell: {role: member-agent, do: Join, with: {cluster: $(saved.cluster.metadata.name)}}
  - if: $(since != 'heard-from')
    tell: {role: member-agent, do: "$(since == 'left' ? 'Leave' : 'GoSilent')", with: {cluster: $(saved.cluster.metadata.name), age: 1h}}
  - given: {fixture: ends, with: {how: $(how)}}
  - clause: PROVIDER-9
    given: {fixture: let-go}
  - holds: {of: cluster, match: {metadata: {deletionTimestamp: null}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/joins-at-the-last-moment
title: A cluster that joins between the provider's check and its delete is kept
clauses: [PROVIDER-10]
labels: [faults]
fakes: {approver: {}, member-agent: {join: Manual}}
steps:
  - given: {fixture: asked}
  - given: {fixture: fulfilled}
  - fault: {name: removal, role: provisioner, do: Pause, kind: MemberCluster, verb: delete}
  - given: {fixture: ends}
  - clause: PROVIDER-9
    await: removal
  - tell: {role: member-agent, do: Join, with: {cluster: $(saved.cluster.metadata.name)}}
  - lift: removal
  - clause: PROVIDER-9
    given: {fixture: let-go}
  - holds: {of: cluster, match: {metadata: {deletionTimestamp: null}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/not-matching
title: After NotMatching the cluster is kept, joined or not
clauses: [PROVIDER-11]
labels: [upstream]
fakes: {approver: {}}
steps:
  - given: {fixture: asked}
  - given: {fixture: fulfilled}
  - given: {fixture: ends, with: {how: NotMatching}}
  - given: {fixture: let-go}
  - holds: {of: cluster, match: {metadata: {deletionTimestamp: null}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/denied-half-built
title: A claim that is denied in the middle of provisioning is cleaned up and let go
clauses: [PROVIDER-16]
labels: [faults]
fakes: {approver: {}}
steps:
  - given: {fixture: half-built}
  - tell: {role: approver, do: Deny, with: {claim: wanted}}
  - lift: registration
  - given: {fixture: let-go}
  - given: {fixture: no-cluster}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/class-deleted
title: A claim can be withdrawn after its class has gone
clauses: [PROVIDER-17]
fakes: {approver: {}}
steps:
  - given: {fixture: asked}
  - given: {fixture: fulfilled}
  - delete: {of: class}
  - given: {fixture: ends}
  - given: {fixture: let-go}
---
apiVersion: fleetproof/v1
kind: Scenario
id: fulfilment/hub-holds-cluster
title: A claim is let go while the hub still holds its cluster
clauses: [PROVIDER-18]
fakes: {approver: {}}
steps:
  - given: {fixture: asked}
  - given: {fixture: fulfilled}
  - patch: {of: cluster, merge: {metadata: {finalizers: [kubernetes-fleet.io/membercluster-finalizer]}}}
  - given: {fixture: ends}
  - clause: PROVIDER-9
    given: {fixture: no-cluster}
  - given: {fixture: let-go}
