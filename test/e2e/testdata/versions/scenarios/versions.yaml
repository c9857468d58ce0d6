apiVersion: fleetproof/v1
kind: Scenario
id: versions/namesakes
title: Two kinds of one name are told apart
clauses: [ORDER-2]
steps:
  - create: {object: {apiVersion: factory.example.com/v1, kind: Widget, metadata: {name: spare}, spec: {size: 1}}}
  - holds: {kind: Widget.shop.example.com, count: 0}
  - create: {object: {apiVersion: shop.example.com/v1, kind: Widget, metadata: {name: sold}, spec: {size: 2}}}
  - eventually: {kind: Widget.factory.example.com, count: 2}
  - holds: {kind: Widget.shop.example.com, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: versions/other-version
title: A step writes in another served version
clauses: [ORDER-2]
steps:
  - create: {object: {apiVersion: factory.example.com/v1beta1, kind: Widget, metadata: {name: spare}, spec: {size: 1}}}
  - holds: {kind: Widget.factory.example.com, match: {apiVersion: factory.example.com/v1, spec: {size: 1}}, count: 1}
  - create: {object: {apiVersion: shop.example.com/v2, kind: Widget, metadata: {name: sold}, spec: {width: 2}}}
  - eventually: {kind: Widget.factory.example.com, name: sold, match: {spec: {size: 2}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: versions/wrong-size
title: An order that nobody places, after which the converter is restarted
clauses: [ORDER-2]
steps:
  - create: {object: {apiVersion: shop.example.com/v2, kind: Widget, metadata: {name: sold}, spec: {width: 2}}}
  - eventually: {kind: Widget.factory.example.com, match: {spec: {size: 3}}, count: 1}
---
apiVersion: fleetproof/v1
kind: Scenario
id: versions/restart
title: Conversion goes on after a restart
clauses: [ORDER-2]
steps:
  - create: {object: {apiVersion: shop.example.com/v2, kind: Widget, metadata: {name: before}, spec: {width: 2}}}
  - eventually: {kind: Widget.factory.example.com, match: {spec: {size: 2}}, count: 1}
  - restart: buyer
  - create: {object: {apiVersion: shop.example.com/v2, kind: Widget, metadata: {name: after}, spec: {width: 3}}}
  - eventually: {kind: Widget.factory.example.com, match: {spec: {size: 3}}, count: 1}
  - holds: {kind: Widget.shop.example.com, count: 2}
