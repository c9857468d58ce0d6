apiVersion: fleetproof/v1
kind: Contract
name: claim
version: "2"
title: Cluster claims (KubeFleet FEP-0001)

# Teardown deletes in this order, so that nothing is issued or built again behind it.
kinds:
  - {apiVersion: placement.kubefleet.dev/v1alpha1, kind: PlacementPolicy, resource: placementpolicies, namespaced: true}
  - {apiVersion: placement.kubefleet.dev/v1alpha1, kind: ClusterPlacementPolicy, resource: clusterplacementpolicies}
  - {apiVersion: placement.kubefleet.dev/v1alpha1, kind: ClusterClaim, resource: clusterclaims, occupies: true}
  - apiVersion: cluster.kubernetes-fleet.io/v1beta1
    kind: MemberCluster
    resource: memberclusters
    occupies: true
    heartbeats: &heartbeats [lastReceivedHeartbeat, observationTime]
  - apiVersion: cluster.kubernetes-fleet.io/v1beta1
    kind: InternalMemberCluster
    resource: internalmemberclusters
    namespaced: true
    heartbeats: *heartbeats
  - {apiVersion: v1, kind: Namespace, resource: namespaces}
  # A real member agent does not start on a cluster without this.
  - {apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: AppliedWork, resource: appliedworks, clusters: [member-1], optional: true}

roles:
  - name: schema
  - name: issuer
    reads: [PlacementPolicy, ClusterPlacementPolicy, ClusterClaim, MemberCluster]
    ownership: ISSUER-1
    staysUp: ISSUER-2
    writes:
      PlacementPolicy: [status, metadata.+]
      ClusterPlacementPolicy: [status, metadata.+]
      ClusterClaim:
        - create
        - delete
        - metadata.+
        - status.lastObservedMostRecentClusterCreationTimestamp
        - metadata.labels.placement.kubefleet.dev/policy-name
        - metadata.labels.placement.kubefleet.dev/policy-namespace
        - metadata.labels.placement.kubefleet.dev/placement-policy-name
        - metadata.labels.placement.kubefleet.dev/placement-policy-namespace
  - name: provisioner
    reads: [ClusterClaim]
    builds: MemberCluster
    intrudes: true
    ownership: PROVISIONER-1
    staysUp: PROVISIONER-2
    writes:
      ClusterClaim: [status.provisionedClusterName, status.conditions.Completed, status.conditions.+, metadata.+]
      MemberCluster: [create]
      Namespace: [create]
  - name: hub
    reads: [MemberCluster, InternalMemberCluster]
    ownership: HUB-1
    staysUp: HUB-2
    writes:
      MemberCluster: [status, metadata.+]
      InternalMemberCluster: [create]
      Namespace: [create]
  - name: member-agent
    cluster: member
    reads: [InternalMemberCluster]
    intrudes: true
    ownership: AGENT-1
    staysUp: AGENT-2
    writes:
      InternalMemberCluster: [status]
      # Where no hub controller runs, the agent reports here.
      MemberCluster: [status.agentStatus, status.properties, status.resourceUsage]

clauses:
  - {id: SCHEMA-1, role: schema, level: MUST, source: API, text: "A claim needs a policy reference with a name, a kind and an API version."}
  - {id: SCHEMA-2, role: schema, level: MUST, source: API, text: A claim's policy reference cannot change.}
  - {id: SCHEMA-3, role: schema, level: MUST, source: API, text: A claim's terms cannot be edited or reordered.}
  - {id: SCHEMA-4, role: schema, level: MUST, source: API, text: "A claim's terms cannot be removed, or added to a claim that has none."}
  - {id: SCHEMA-5, role: schema, level: SHOULD, source: SPIKE.md, text: Completed=True needs a cluster name and is final.}
  - {id: SCHEMA-6, role: schema, level: MUST, source: API, text: "A claim may have no terms, or any number of them."}
  - {id: SCHEMA-7, role: schema, level: MUST, source: API, text: An expression has a known operator and as many values as that takes.}
  - {id: SCHEMA-8, role: schema, level: MUST, source: API, text: "A claim's status takes both parties' fields, and writing it leaves the generation at 1."}
  - {id: SCHEMA-9, role: schema, level: MUST, source: API, text: "A term has at most ten labels, ten label expressions and ten property expressions."}
  - {id: SCHEMA-10, role: schema, level: MUST, source: API, text: A policy's lists and choices stay within their bounds.}
  - {id: SCHEMA-11, role: schema, level: MUST, source: API, text: "A count is 1 to 999 or All, and minCount is 0 to 999 and not above it."}
  - {id: SCHEMA-12, role: schema, level: SHOULD, source: SPIKE.md, text: An integer count outside 1 to 999 is refused at admission.}
  - {id: SCHEMA-13, role: schema, level: MUST, source: API, text: A policy gets its documented defaults.}
  - {id: SCHEMA-14, role: schema, level: MUST, source: API, text: "A toleration needs a key unless its operator is Exists, which takes no value."}
  - {id: SCHEMA-15, role: schema, level: MUST, source: API, text: "A member cluster has an identity, a heartbeat period of 1 to 600 seconds and at most 100 NoSchedule taints."}
  - {id: SCHEMA-16, role: schema, level: SHOULD, source: SPIKE.md, text: A member cluster whose name could never join is refused.}

  - {id: ISSUER-1, role: issuer, level: MUST, source: API, text: "The issuer writes only claims, their marker and its policies' status, and leaves what others added."}
  - {id: ISSUER-2, role: issuer, level: MUST, source: fleetproof, text: The issuer neither exits nor panics.}
  - {id: ISSUER-3, role: issuer, level: MUST, source: FEP-0001, text: An unsatisfied AddClusterClaim selector gets a claim that names the policy and copies the terms.}
  - {id: ISSUER-4, role: issuer, level: SHOULD, source: SPIKE.md, text: "A cluster counts only while it is eligible: joined, heard from, not long unhealthy and not leaving."}
  - {id: ISSUER-5, role: issuer, level: MUST, source: FEP-0001, text: "A selector that is satisfied, or that says KeepSearching, gets no claim."}
  - {id: ISSUER-6, role: issuer, level: MUST, source: API, text: "A cluster matches when it meets all of any one term, by labels and by properties."}
  - {id: ISSUER-7, role: issuer, level: MUST, source: API, text: "A selector is satisfied at its count, and with All at its minCount."}
  - {id: ISSUER-8, role: issuer, level: MUST, source: API, text: A cluster with a taint that the policy does not tolerate does not count.}
  - {id: ISSUER-9, role: issuer, level: MUST, source: FEP-0001, text: "A claim is withdrawn once any clusters satisfy its selector, whatever its status."}
  - {id: ISSUER-10, role: issuer, level: MUST, source: FEP-0001, text: A claim is not withdrawn while it is still needed.}
  - {id: ISSUER-11, role: issuer, level: SHOULD, source: SPIKE.md, text: A withdrawal never hits a later claim of the same name.}
  - {id: ISSUER-12, role: issuer, level: MUST, source: FEP-0001, text: "A policy never has more claims than its limit, counting those being deleted."}
  - {id: ISSUER-13, role: issuer, level: MUST, source: FEP-0001, text: "The fleet never has more claims than its limit, which is one by default."}
  - {id: ISSUER-14, role: issuer, level: MUST, source: FEP-0001, text: "Where keys are allowlisted, no other key leads to a claim."}
  - {id: ISSUER-15, role: issuer, level: MUST, source: API, text: A claim that has brought its cluster makes way for a new one while more are needed.}
  - {id: ISSUER-16, role: issuer, level: SHOULD, source: SPIKE.md, text: A claim completed with a cluster that already counted brings on no other.}
  - {id: ISSUER-17, role: issuer, level: MUST, source: FEP-0001, text: "The marker follows the newest cluster's creation time, and only advances."}
  - {id: ISSUER-18, role: issuer, level: MUST, source: API, text: "A claim is labelled with its policy's name and namespace, but belongs to the policy in its reference."}
  - {id: ISSUER-19, role: issuer, level: SHOULD, source: SPIKE.md, text: Deleting a policy leaves none of its claims behind.}
  - {id: ISSUER-20, role: issuer, level: SHOULD, source: SPIKE.md, text: A claim has no owner reference to a namespaced policy.}
  - {id: ISSUER-21, role: issuer, level: SHOULD, source: SPIKE.md, text: Policies with like names get separate claims.}
  - {id: ISSUER-22, role: issuer, level: MUST, source: API, text: "Scheduled is True just when every selector is satisfied, and activeClusterClaims counts the policy's claims."}
  - {id: ISSUER-23, role: issuer, level: SHOULD, source: SPIKE.md, text: A policy whose selectors cannot be evaluated is not Scheduled and gets no claim.}
  - {id: ISSUER-24, role: issuer, level: SHOULD, source: SPIKE.md, text: A claim that an edited policy no longer asks for is withdrawn.}
  - {id: ISSUER-25, role: issuer, level: SHOULD, source: SPIKE.md, text: "A cluster stops counting when its heartbeat goes stale, though nothing is written."}
  - {id: ISSUER-26, role: issuer, level: SHOULD, source: SPIKE.md, text: A heartbeat that revives a cluster is acted on without waiting for a timer.}
  - {id: ISSUER-27, role: issuer, level: SHOULD, source: SPIKE.md, text: The issuer does not keep undoing its own writes.}

  - {id: PROVISIONER-1, role: provisioner, level: MUST, source: API, text: "The provisioner writes only its own clusters, and a claim's conditions and cluster name."}
  - {id: PROVISIONER-2, role: provisioner, level: MUST, source: fleetproof, text: The provisioner neither exits nor panics.}
  - {id: PROVISIONER-3, role: provisioner, level: MUST, source: FEP-0001, text: "A claim that the provisioner can satisfy gets a cluster and Completed=True, whether or not that cluster joins."}
  - {id: PROVISIONER-4, role: provisioner, level: MUST, source: FEP-0001, text: Completed=True names an existing cluster that matches the terms.}
  - {id: PROVISIONER-5, role: provisioner, level: MUST, source: API, text: One claim gets at most one cluster.}
  - {id: PROVISIONER-6, role: provisioner, level: SHOULD, source: SPIKE.md, text: A claim that cannot be satisfied gets Completed=False with the reason Failed.}
  - {id: PROVISIONER-7, role: provisioner, level: SHOULD, source: SPIKE.md, text: The provisioner never takes back or repoints Completed=True.}
  - {id: PROVISIONER-8, role: provisioner, level: MUST, source: API, text: An answer to one claim never lands on a later claim of the same name.}
  - {id: PROVISIONER-9, role: provisioner, level: SHOULD, source: SPIKE.md, text: "A withdrawn claim is let go, and a cluster that has joined is kept."}
  - {id: PROVISIONER-10, role: provisioner, level: SHOULD, source: SPIKE.md, text: "A cluster gets a name that can join: a DNS label of at most 50 characters."}

  - {id: HUB-1, role: hub, level: MUST, source: API, text: "The hub writes only a member cluster's status, its namespace and its InternalMemberCluster's spec."}
  - {id: HUB-2, role: hub, level: MUST, source: fleetproof, text: The hub neither exits nor panics.}
  - {id: HUB-3, role: hub, level: MUST, source: API, text: A registered cluster gets an InternalMemberCluster that asks it to join at its heartbeat period.}
  - {id: HUB-4, role: hub, level: MUST, source: API, text: "What the agent reports reaches the MemberCluster, whose Joined condition follows the agent's."}
  - {id: HUB-5, role: hub, level: MUST, source: API, text: Deleting a joined cluster asks its agent to leave.}

  - {id: AGENT-1, role: member-agent, level: MUST, source: API, text: The member agent writes only status.}
  - {id: AGENT-2, role: member-agent, level: MUST, source: fleetproof, text: The member agent neither exits nor panics.}
  - {id: AGENT-3, role: member-agent, level: MUST, source: API, text: "Asked to join, the agent reports Joined, its health and a heartbeat."}
  - {id: AGENT-4, role: member-agent, level: MUST, source: API, text: The agent sends a heartbeat each period.}
  - {id: AGENT-5, role: member-agent, level: MUST, source: API, text: "Asked to leave, the agent reports Joined=False."}

settings:
  claimsPerPolicy: 1
  claimsPerFleet: 1
  eligibleKeys: []
  heartbeatTimeout: 5m
  recheckPeriod: 150s
  # How long claim/stale-heartbeat gives an issuer to withdraw a claim and come to rest, before a heartbeat expires.
  heartbeatMargin: 10s
  satisfiableTerms:
    - matchLabels: {topology.kubernetes.io/region: eastus}
  # No cluster can have a label and lack it, so this suits any provisioner.
  unsatisfiableTerms:
    - matchLabels: {topology.kubernetes.io/region: nowhere}
      matchLabelExpressions: [{key: topology.kubernetes.io/region, operator: DoesNotExist}]

setup:
  - object: {kind: Namespace, metadata: {name: team-a}}
  - object: {kind: Namespace, metadata: {name: team-b}}

fixtures:
  # One selector for a region, unless terms or selectors say otherwise.
  policy:
    with: {kind: PlacementPolicy, ns: team-a, name: app, region: eastus, terms: null, count: null, selectors: null}
    object:
      kind: $(kind)
      metadata: {namespace: $(ns), name: $(name)}
      spec:
        resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: settings}]
        clusterSelectors: >-
          $(selectors != null ? selectors : [{'count': count, 'terms': terms != null ? terms : [{'matchLabels': {'region': region}}]}])
  claim:
    with: {name: by-hand, terms: [{matchLabels: {region: eastus}}]}
    object:
      kind: ClusterClaim
      metadata: {name: $(name)}
      spec:
        placementPolicyRef: {apiGroup: placement.kubefleet.dev, apiVersion: v1alpha1, kind: PlacementPolicy, namespace: team-a, name: app}
        clusterSelectorTerms: $(terms)
  cluster:
    with: &cluster {name: east-1, region: eastus, labels: null, taints: null}
    object:
      kind: MemberCluster
      metadata:
        name: $(name)
        labels: "$(labels != null ? labels : {'region': region})"
      spec:
        identity: {kind: ServiceAccount, namespace: fleet-system, name: agent}
        taints: $(taints)
  # A cluster that has joined. It needs a member agent that joins by itself.
  member:
    with: {<<: *cluster, testsHub: false}
    steps:
      - create: {fixture: cluster, with: {name: $(name), region: $(region), labels: $(labels), taints: $(taints)}}
      - given: {fixture: joined, with: {name: $(name), testsHub: $(testsHub)}}
  reporting-member:
    with: {testsHub: false}
    steps:
      - given: {fixture: member, with: {labels: {region: eastus, tier: gold}, testsHub: $(testsHub)}}
      - tell:
          role: member-agent
          do: ReportProperties
          with:
            cluster: east-1
            properties:
              kubernetes-fleet.io/node-count: "10"
              k8s.io/k8s-version: v1.34.3
              resources.kubernetes-fleet.io/total-cpu: "8"
              resources.kubernetes-fleet.io/allocatable-cpu: 7500m
              resources.kubernetes-fleet.io/available-memory: 4Gi
  # With testsHub, the join is followed through the hub, so that each party is charged with its own part.
  joined:
    with: {name: east-1, testsHub: false}
    steps:
      - if: $(testsHub)
        clause: HUB-3
        eventually: {kind: InternalMemberCluster, name: $(name), match: {spec: {state: Join}}, count: 1}
      - if: $(testsHub)
        clause: AGENT-3
        eventually:
          kind: InternalMemberCluster
          name: $(name)
          match: &joined {status: {agentStatus: [{type: MemberAgent, conditions: [{type: Joined, status: "True"}]}]}}
          count: 1
      - clause: "$(testsHub ? 'HUB-4' : 'AGENT-3')"
        eventually: {kind: MemberCluster, name: $(name), match: *joined, count: 1}
  # A policy and its claim, saved as policy and claim. A scenario for which the claim is the very check passes its clause.
  claimed:
    with: {kind: PlacementPolicy, name: app, terms: null, count: null, selectors: null, clause: ISSUER-3}
    steps:
      - create: {fixture: policy, with: {kind: $(kind), name: $(name), terms: $(terms), count: $(count), selectors: $(selectors)}, as: policy}
      - {clause: $(clause), eventually: {kind: ClusterClaim, count: 1, as: claim}}
  # There are this many claims. Having none at all breaks the given clause, and not the calling step's.
  claims:
    with: {count: 1, clause: ISSUER-3}
    steps:
      - {clause: $(clause), eventually: {kind: ClusterClaim, count: 1, orMore: true}}
      - eventually: {kind: ClusterClaim, count: $(count)}
  # east-1 stops matching, which brings on a claim, saved as claim. It then sends its last heartbeat, and is saved as silent.
  last-heard:
    with: {age: 0s}
    steps:
      - patch: {kind: MemberCluster, name: east-1, merge: {metadata: {labels: {region: westus}}}}
      - {name: mismatch-brings-a-claim, clause: ISSUER-3, eventually: {kind: ClusterClaim, count: 1, as: claim}}
      - tell: {role: member-agent, do: GoSilent, with: {cluster: east-1, age: $(age)}}
      - name: last-heartbeat-arrives
        clause: AGENT-4
        eventually:
          kind: MemberCluster
          name: east-1
          where: >-
            object.status.agentStatus.exists(agent, agent.type == 'MemberAgent' &&
            timestamp(agent.lastReceivedHeartbeat) + duration('$(age)') <= timestamp(now) + duration('1s'))
          count: 1
          as: silent
  # A provisioner's answer to the saved claim, written by the scenario.
  answer:
    with: {status: "True", reason: Fulfilled, cluster: null}
    steps:
      - patch:
          of: claim
          status:
            provisionedClusterName: $(cluster)
            conditions: [{type: Completed, status: $(status), reason: $(reason), message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]
  # The saved claim has been completed, and is saved again with that status.
  completed:
    steps:
      - clause: PROVISIONER-3
        eventually: {of: claim, match: {status: {conditions: [{type: Completed, status: "True"}]}}, count: 1, as: claim}

exploration:
  issuer:
    fakes: {member-agent: {}, provisioner: {gated: true}}
    start:
      - create: {fixture: policy}
    moves:
      - weight: 3
        axes: {name: [app, web], region: [eastus, westus], count: [1, 2]}
        step: {create: {fixture: policy, with: {name: $(name), region: $(region), count: $(count)}}, optional: true}
      - weight: 6
        axes: {name: [app, web], region: [eastus, westus, north], count: [1, 2]}
        step:
          patch: {kind: PlacementPolicy, namespace: team-a, name: $(name), merge: {spec: {clusterSelectors: [{count: $(count), terms: [{matchLabels: {region: $(region)}}]}]}}}
          optional: true
      - axes: {first: [eastus, westus], second: [westus, north], when: [AddClusterClaim, KeepSearching]}
        step:
          patch:
            kind: PlacementPolicy
            namespace: team-a
            name: app
            merge: {spec: {clusterSelectors: [{whenUnfulfilled: $(when), terms: [{matchLabels: {region: $(first)}}]}, {terms: [{matchLabels: {region: $(second)}}]}]}}
          optional: true
      - weight: 4
        axes: {name: [app, web], mark: [a, b, c, d]}
        step: {patch: {kind: PlacementPolicy, namespace: team-a, name: $(name), merge: {metadata: {annotations: {example.com/touched: $(mark)}}}}, optional: true}
      - axes: {name: [app, web]}
        step: {delete: {kind: PlacementPolicy, namespace: team-a, name: $(name)}, optional: true}
      - weight: 4
        axes: {name: [one, two], region: [eastus, westus]}
        step: {create: {fixture: cluster, with: {name: $(name), region: $(region)}}, optional: true}
      - weight: 2
        axes:
          name: [one, two]
          change:
            east: {metadata: {labels: {region: eastus}}}
            west: {metadata: {labels: {region: westus}}}
            taint: {spec: {taints: [{key: busy, effect: NoSchedule}]}}
            untaint: {spec: {taints: null}}
        step: {patch: {kind: MemberCluster, name: $(name), merge: $(change)}, optional: true}
      - axes: {name: [one, two]}
        step: {delete: {kind: MemberCluster, name: $(name)}, optional: true}
      - weight: 2
        axes: {name: [one, two], do: [GoSilent, TurnUnhealthy]}
        step: {tell: {role: member-agent, do: $(do), with: {cluster: $(name), age: 1h}}, optional: true}
      - weight: 2
        axes: {name: [one, two], do: [Join, Leave]}
        step: {tell: {role: member-agent, do: $(do), with: {cluster: $(name)}}, optional: true}
      - axes: {do: [Release, Hold]}
        step: {tell: {role: provisioner, do: $(do)}}
      - weight: 5
        axes: {kind: [PlacementPolicy, ClusterClaim, MemberCluster]}
        step: {fault: {name: lag$(kind), role: issuer, do: HoldWatch, kind: $(kind)}, optional: true}
      - weight: 2
        axes: {kind: [PlacementPolicy, ClusterClaim, MemberCluster]}
        step: {lift: lag$(kind)}
      - axes: {kind: [PlacementPolicy, ClusterClaim, MemberCluster], do: [CutWatch, ExpireWatch]}
        step: {fault: {role: issuer, do: $(do), kind: $(kind)}, optional: true}
      - weight: 2
        axes: {do: [ServerError, Timeout, LoseResponse, Crash], nth: [1, 2, 3]}
        step: {fault: {role: issuer, do: $(do), nth: $(nth)}, optional: true}
  provisioner:
    fakes: {issuer: {}, member-agent: {}}
    buildsPerMove: 3
    start:
      - create: {fixture: policy, with: {terms: $(settings.satisfiableTerms)}}
    moves:
      - weight: 2
        axes: {name: [app, web], count: [1, 2]}
        step: {create: {fixture: policy, with: {name: $(name), count: $(count), terms: $$(settings.satisfiableTerms)}}, optional: true}
      - weight: 4
        axes: {name: [app, web], count: [1, 2, 3], terms: [satisfiableTerms, unsatisfiableTerms]}
        step:
          patch: {kind: PlacementPolicy, namespace: team-a, name: $(name), merge: {spec: {clusterSelectors: [{count: $(count), terms: "$$(settings.$(terms))"}]}}}
          optional: true
      - axes: {name: [app, web]}
        step: {delete: {kind: PlacementPolicy, namespace: team-a, name: $(name)}, optional: true}
      - step: {fault: {name: lag, role: provisioner, do: HoldWatch, kind: ClusterClaim}, optional: true}
      - step: {lift: lag}
      - weight: 4
        axes: {do: [ServerError, Timeout, LoseResponse, Crash], nth: [1, 2, 3]}
        step: {fault: {role: provisioner, do: $(do), nth: $(nth)}, optional: true}

# Each is one bug that the tap gives the subject. fleetproof mutate checks that the cell catches it, for that clause.
mutants:
  - name: clears-conditions
    clause: ISSUER-1
    cell: claim/issuer-keeps-others-fields
    change:
      kind: ClusterClaim
      verb: status
      when: object.?status.conditions.hasValue()
      merge: {status: {conditions: []}}
  - name: does-nothing
    clause: ISSUER-3
    cell: claim/issue/kind=PlacementPolicy
    drop: {}
  - name: always-claims
    clause: ISSUER-5
    cell: claim/keep-searching/kind=PlacementPolicy
    change:
      kind: PlacementPolicy
      verb: read
      when: object.?spec.clusterSelectors.hasValue()
      merge: {spec: {clusterSelectors: "$(object.spec.clusterSelectors.map(s, s.transformMap(k, v, k == 'whenUnfulfilled' ? 'AddClusterClaim' : v)))"}}
  - name: blind-to-properties
    clause: ISSUER-6
    cell: claim/matches/terms=property-between
    change:
      kind: MemberCluster
      verb: read
      when: object.?status.properties.hasValue()
      merge: {status: {properties: null}}
  - name: misreads-a-label
    clause: ISSUER-6
    cell: claim/does-not-match/term=one-of-two-labels
    change: {kind: MemberCluster, verb: read, merge: {metadata: {labels: {tier: silver}}}}
  - name: counts-to-one
    clause: ISSUER-7
    cell: claim/count/selector=integer
    change:
      kind: PlacementPolicy
      verb: read
      when: object.?spec.clusterSelectors.hasValue()
      merge: {spec: {clusterSelectors: "$(object.spec.clusterSelectors.map(s, s.transformMap(k, v, k != 'count', v)))"}}
  - name: blind-to-taints
    clause: ISSUER-8
    cell: claim/untolerated-taint/tolerations=none
    change: {kind: MemberCluster, verb: read, merge: {spec: {taints: null}}}
  - name: never-withdraws
    clause: ISSUER-9
    cell: claim/other-cluster/kind=PlacementPolicy
    drop: {kind: ClusterClaim, verb: delete}
  - name: never-rotates
    clause: ISSUER-15
    cell: claim/rotation/kind=PlacementPolicy
    change:
      kind: ClusterClaim
      verb: read
      when: object.?status.provisionedClusterName.hasValue()
      merge: {status: {provisionedClusterName: null}}
  - name: trusts-the-name
    clause: ISSUER-16
    cell: claim/rotation-needs-new-cluster
    change: {kind: ClusterClaim, verb: create, merge: {metadata: {annotations: null}}}
  - name: no-marker
    clause: ISSUER-17
    cell: claim/marker-advances/join=Auto
    drop: {kind: ClusterClaim, verb: status}
  - name: marker-from-the-future
    clause: ISSUER-17
    cell: claim/marker-on-new-claim
    change:
      kind: ClusterClaim
      verb: status
      merge: {status: {lastObservedMostRecentClusterCreationTimestamp: "2099-01-01T00:00:00Z"}}
  - name: wrong-label
    clause: ISSUER-18
    cell: claim/issue/kind=PlacementPolicy
    change: {kind: ClusterClaim, verb: create, merge: {metadata: {labels: null}}}
    drop: {kind: ClusterClaim, verb: update}
  - name: owned-by-policy
    clause: ISSUER-20
    cell: claim/no-owner-reference
    change:
      kind: ClusterClaim
      verb: create
      merge: {metadata: {ownerReferences: [{apiVersion: placement.kubefleet.dev/v1alpha1, kind: PlacementPolicy, name: app, uid: "1"}]}}
  - name: no-status
    clause: ISSUER-22
    cell: claim/policy-status/kind=PlacementPolicy
    drop: {kind: PlacementPolicy, verb: status}
  - name: skips-bad-terms
    clause: ISSUER-23
    cell: claim/invalid-policy/term=numeric-label
    change:
      kind: PlacementPolicy
      verb: read
      when: object.?spec.clusterSelectors.hasValue()
      merge: {spec: {clusterSelectors: "$(object.spec.clusterSelectors.map(s, s.transformMap(k, v, k != 'terms', v)))"}}
  - name: keeps-asking
    clause: ISSUER-24
    cell: claim/no-longer-asked/selector=keep-searching
    change:
      kind: PlacementPolicy
      verb: read
      when: object.?spec.clusterSelectors.hasValue()
      merge: {spec: {clusterSelectors: "$(object.spec.clusterSelectors.map(s, s.transformMap(k, v, k == 'whenUnfulfilled' ? 'AddClusterClaim' : v)))"}}
  - name: does-nothing
    clause: PROVISIONER-3
    cell: claim/fulfil
    drop: {}
  - name: builds-nothing
    clause: PROVISIONER-4
    cell: claim/fulfil
    drop: {kind: MemberCluster, verb: create}
  - name: ignores-expressions
    clause: PROVISIONER-4
    cell: claim/open-terms/terms=in
    change:
      kind: ClusterClaim
      verb: read
      when: object.?spec.clusterSelectorTerms.hasValue()
      merge: {spec: {clusterSelectorTerms: "$(object.spec.clusterSelectorTerms.map(t, t.transformMap(k, v, k != 'matchLabelExpressions', v)))"}}
  - name: random-names
    clause: PROVISIONER-5
    cell: claim/register-under-fault/fault=Crash
    change: {kind: MemberCluster, verb: create, merge: {metadata: {name: null, generateName: built-}}}
  - name: never-gives-up
    clause: PROVISIONER-6
    cell: claim/cannot-satisfy
    drop: {kind: ClusterClaim, verb: status}
  - name: answers-by-name
    clause: PROVISIONER-8
    cell: claim/answer-meets-successor
    change: {kind: ClusterClaim, verb: status, merge: {metadata: {resourceVersion: null}}}
  - name: never-lets-go
    clause: PROVISIONER-9
    cell: claim/withdrawn-unjoined
    change:
      kind: ClusterClaim
      verb: update
      when: "!has(object.metadata.finalizers)"
      merge: {metadata: {finalizers: null}}
  - name: never-invites
    clause: HUB-3
    cell: claim/hub-invites
    drop: {kind: InternalMemberCluster, verb: create}
  - name: loses-properties
    clause: HUB-4
    cell: claim/hub-relays-reports
    change:
      kind: InternalMemberCluster
      verb: read
      when: object.?status.properties.hasValue()
      merge: {status: {properties: null}}
  - name: never-asks-to-leave
    clause: HUB-5
    cell: claim/hub-asks-to-leave
    drop: {kind: InternalMemberCluster, verb: update}
  - name: does-nothing
    clause: AGENT-3
    cell: claim/agent-joins
    drop: {}
  - name: own-period
    clause: AGENT-4
    cell: claim/agent-heartbeats
    change: {kind: InternalMemberCluster, verb: read, merge: {spec: {heartbeatPeriodSeconds: 600}}}
  - name: never-leaves
    clause: AGENT-5
    cell: claim/agent-leaves
    change: {kind: InternalMemberCluster, verb: read, merge: {spec: {state: Join}}}
