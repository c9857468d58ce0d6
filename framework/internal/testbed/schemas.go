package testbed

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/match"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
)

// builtInSchemas holds, by server version and API version, a function that returns the schemas of its kinds.
// An API server takes a while to describe a group, and every cluster of one version says the same.
var builtInSchemas sync.Map

// Schemas returns those of the contract's kinds: a custom kind's from its CRD, and any other's from the API server, when it is first asked for.
// A cluster that cannot describe a kind leaves its fields unchecked, and the report says so.
func (b *Bed) Schemas(c *plan.Case) contract.Schemas {
	crds := slices.Clone(c.Contract.CRDs)
	if c.Plan.UpgradesCRDs() {
		crds = append(crds, c.Plan.CRDs[c.Contract]...)
	}
	for _, cluster := range b.Fixed() {
		crds = append(crds, cluster.crds...)
	}
	custom, hub := contract.SchemasIn(c.Contract, crds), b.Fixed()[0]
	return func(name string) *match.Schema {
		kind := c.Contract.Kind(name)
		if found := custom(name); found != nil || kind.Kind == "" || kind.Transient || kind.Optional {
			return found
		}
		load, _ := builtInSchemas.LoadOrStore(hub.version+" "+kind.APIVersion, sync.OnceValues(func() (map[string]*match.Schema, error) { return hub.describe(kind.APIVersion) }))
		schemas, err := load.(func() (map[string]*match.Schema, error))()
		if err != nil {
			c.Plan.Observed.Warn(fmt.Sprintf("the fields of %s were not checked, because cluster %s does not describe them: %v", name, hub.Name, err))
		}
		return schemas[kind.GroupVersionKind().Kind]
	}
}

// describe returns the schemas of an API version's kinds, from the server's OpenAPI.
func (b *baseCluster) describe(apiVersion string) (map[string]*match.Schema, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	prefix := "apis"
	if !strings.Contains(apiVersion, "/") {
		prefix = "api"
	}
	text, err := discovery.NewDiscoveryClientForConfigOrDie(b.Admin).RESTClient().Get().AbsPath("openapi/v3", prefix, apiVersion).DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	var document struct {
		Components struct {
			Schemas definitions `json:"schemas"`
		} `json:"components"`
	}
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	schemas := map[string]*match.Schema{}
	for _, definition := range document.Components.Schemas {
		for _, kind := range definition.Kinds {
			if kind.GroupVersion().String() == apiVersion && !strings.HasSuffix(kind.Kind, "List") {
				schemas[kind.Kind] = match.OfObject(document.Components.Schemas.inline(definition.Schema, nil))
			}
		}
	}
	return schemas, nil
}

// definitions are the named schemas of an OpenAPI document.
type definitions map[string]struct {
	match.Schema
	Kinds []schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
}

// inline replaces references by what they name. One that leads back to a definition above it allows anything.
func (d definitions) inline(node match.Schema, above []string) *match.Schema {
	if len(node.AllOf) == 1 {
		node = node.AllOf[0]
	}
	if node.Ref != nil {
		name := path.Base(*node.Ref)
		if slices.Contains(above, name) {
			return &match.Schema{}
		}
		return d.inline(d[name].Schema, append(above, name))
	}
	node.Properties = maps.Clone(node.Properties)
	for key, field := range node.Properties {
		node.Properties[key] = *d.inline(field, above)
	}
	if node.Items != nil && node.Items.Schema != nil {
		node.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: d.inline(*node.Items.Schema, above)}
	}
	if node.AdditionalProperties != nil && node.AdditionalProperties.Schema != nil {
		node.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Schema: d.inline(*node.AdditionalProperties.Schema, above)}
	}
	return &node
}
