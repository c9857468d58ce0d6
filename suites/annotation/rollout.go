package annotation

import (
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetproof/fleetproof/framework"
)

// rolloutCRD models a placement as far as the bounds of its rolling update, and takes any other field as it comes.
const rolloutCRD = `
metadata: {name: %[2]ss.placement.kubernetes-fleet.io}
spec:
  group: placement.kubernetes-fleet.io
  scope: %[3]s
  names: {kind: %[1]s, plural: %[2]ss}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          <<: &open {type: object, x-kubernetes-preserve-unknown-fields: true}
          properties:
            spec:
              <<: *open
              properties:
                strategy:
                  <<: *open
                  properties:
                    rollingUpdate:
                      <<: *open
                      properties:
                        maxUnavailable: &bound
                          x-kubernetes-int-or-string: true
                          pattern: ^(\d{1,9}|(\d{1,2}|100)%%)$
                          x-kubernetes-validations: [{rule: "type(self) == string || self >= 0", message: it cannot be negative}]
                        maxSurge: *bound
`

// rolloutCRDs panics because its input is compiled in, and every test loads it.
func rolloutCRDs() (crds framework.CRDs) {
	for _, kind := range [][2]string{{"ClusterResourcePlacement", "Cluster"}, {"ResourcePlacement", "Namespaced"}} {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := yaml.Unmarshal(fmt.Appendf(nil, rolloutCRD, kind[0], strings.ToLower(kind[0]), kind[1]), crd); err != nil {
			panic(err)
		}
		crds = append(crds, crd)
	}
	return crds
}
