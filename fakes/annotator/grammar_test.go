package annotator

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// format is the one plain way to write selectors.
func format(selectors []placementv1alpha1.ClusterSelector) string {
	var parts []string
	for _, selector := range selectors {
		var items []string
		for _, term := range selector.Terms {
			for _, key := range slices.Sorted(maps.Keys(term.MatchLabels)) {
				items = append(items, key+"="+term.MatchLabels[key])
			}
		}
		parts = append(parts, strings.Join(append(items, "count="+selector.Count.String()), ","))
	}
	return strings.Join(parts, ";")
}

func TestParse(t *testing.T) {
	g := NewWithT(t)
	for value, want := range map[string]string{
		"env=staging,count=All;env=canary,region=eastus": "env=staging,count=All;env=canary,topology.kubernetes.io/region=eastus,count=1",
		" count = 007 , alias = a ":                      "kubefleet.dev/cluster-alias=a,count=7",
		"Count=2,Region=x":                               "Count=2,Region=x,count=1",
	} {
		selectors, err := Parse(value)
		g.Expect(format(selectors), err).To(Equal(want))
	}
	g.Expect(Parse("a=b;c=d,c=d")).Error().To(MatchError("selector 2: c is given twice"))
}

func TestAnyOrderAndSpacingReadsTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		labels := rapid.MapOfN(rapid.StringMatching(`k[a-z]{0,5}`), rapid.StringMatching(`[a-z0-9]{1,63}`), 0, mostKeys).Draw(t, "labels")
		items := []string{}
		for _, key := range slices.Sorted(maps.Keys(labels)) {
			items = append(items, key+"="+labels[key])
		}
		items = append(items, fmt.Sprint("count=", rapid.IntRange(1, largestCount).Draw(t, "count")))
		blank := rapid.StringMatching(` {0,2}`).Draw(t, "blank")
		selectors, err := Parse(blank + strings.ReplaceAll(strings.Join(rapid.Permutation(items).Draw(t, "order"), blank+","), "=", blank+"="+blank))
		NewWithT(t).Expect(format(selectors), err).To(Equal(strings.Join(items, ",")))
	})
}

// FuzzParse holds that whatever is accepted is within the schema's bounds, and reads the same when written out again.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "a=b;count=All", "region=x,count=999", "a==b", ";", "count=+1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		selectors, err := Parse(value)
		if err != nil {
			return
		}
		g := NewWithT(t)
		g.Expect(Parse(format(selectors))).To(Equal(selectors))
		g.Expect(len(selectors)).To(BeNumerically("<=", mostSelectors))
		for _, selector := range selectors {
			g.Expect(selector.Count.String()).To(MatchRegexp(`^(All|[1-9]\d{0,2})$`))
		}
	})
}

func TestPolicyNames(t *testing.T) {
	g := NewWithT(t)
	g.Expect(source{schema.GroupKind{Group: "apps", Kind: "Deployment"}, "demo", "web"}.policyName()).To(Equal("deployment-web-912d7ce0d7765bc6"))
	g.Expect(source{schema.GroupKind{Kind: "ConfigMap"}, "demo", "app.cfg"}.policyName()).To(Equal("configmap-app-cfg-65b35fdc3fa458f3"))
	rapid.Check(t, func(t *rapid.T) {
		s := source{schema.GroupKind{Kind: rapid.StringN(1, 70, -1).Draw(t, "kind")}, "", rapid.StringN(1, 300, -1).Draw(t, "name")}
		g := NewWithT(t)
		g.Expect(validation.IsDNS1123Subdomain(s.policyName())).To(BeEmpty())
		for _, value := range s.labels() {
			g.Expect(validation.IsValidLabelValue(value)).To(BeEmpty())
		}
	})
}
