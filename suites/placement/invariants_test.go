package placement

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/historytest"
)

// The lines of a history. The placement p selects the ConfigMaps of the namespace ns, where app is at v1.

func joins(cluster, more string) string {
	return fmt.Sprintf(`hub MemberCluster %s {status: {agentStatus: [{type: MemberAgent, lastReceivedHeartbeat: "2026-01-01T12:00:00Z",
		conditions: [{type: Joined, status: "True"}, {type: Healthy, status: "True"}]}]}, %s}`, cluster, more)
}

func spec(fields string) string {
	return "scenario ClusterResourcePlacement p {spec: {" + fields + "}}"
}

func edit(value string) string { return "scenario ConfigMap app {data: {value: " + value + "}}" }

func manifest(value, metadata string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ns, name: app, %s}, data: {value: %s}}", metadata, value)
}

func carries(cluster string, generation int, manifests ...string) string {
	return fmt.Sprintf(`placer Work %s {metadata: {namespace: fleet-member-%[1]s, generation: %d, labels: {kubernetes-fleet.io/parent-CRP: p, kubernetes-fleet.io/parent-resource-snapshot-index: "%[2]d"}},
		spec: {workload: {manifests: [%s]}}}`, cluster, generation, strings.Join(manifests, ", "))
}

// gets gives a cluster the version of the app that has the number of the Work's generation.
func gets(cluster string, generation int) string {
	return carries(cluster, generation, manifest(fmt.Sprint("v", generation), ""))
}

func answer(cluster string, generation int, status, reason string) string {
	return fmt.Sprintf(`fleet Work %s {status: {conditions: [{type: Available, status: "%s", reason: %s, observedGeneration: %d}]}}`, cluster, status, reason, generation)
}

func ready(cluster string, generation int) string { return answer(cluster, generation, "True", "Up") }

func loses(cluster string) string { return "placer Work " + cluster + " gone" }

// lists is a status. A cluster that is written as a=2 is Available at that index.
func lists(scheduled string, clusters ...string) string {
	entries, whole := make([]string, len(clusters)), len(clusters) > 0
	for i, cluster := range clusters {
		name, index, available := strings.Cut(cluster, "=")
		entries[i], whole = fmt.Sprintf(`{clusterName: %s, observedResourceIndex: "%s", conditions: [{type: Available, status: "%s"}]}`, name, index, truth(available)), whole && available
	}
	return fmt.Sprintf(`placer ClusterResourcePlacement p {status: {placementStatuses: [%s], conditions: [{type: ClusterResourcePlacementScheduled, status: "%s"},
		{type: ClusterResourcePlacementAvailable, status: "%s"}]}}`, strings.Join(entries, ", "), scheduled, truth(whole))
}

func truth(is bool) string { return map[bool]string{true: "True", false: "False"}[is] }

const goldOverride = `scenario ResourceOverride o {metadata: {namespace: ns}, spec: {placement: {name: p}, resourceSelectors: [{group: "", version: v1, kind: ConfigMap, name: app}],
		policy: {overrideRules: [{clusterSelector: {}, jsonPatchOverrides: [{op: add, path: /metadata/labels, value: {tier: gold}}]}]}}}`

// begun is four members and a placement with a policy. Its namespace has no history, so that the app is all that it places.
func begun(policy string) []string {
	return []string{
		joins("a", "metadata: {labels: {env: prod}}"), joins("b", ""), joins("c", ""), joins("d", "spec: {taints: [{key: busy}]}"),
		"scenario ConfigMap app " + manifest("v1", ""), "rest",
		spec(`resourceSelectors: [{version: v1, kind: Namespace, name: ns, selectionScope: NamespaceWithResourceSelectors}, {version: v1, kind: ConfigMap}], policy: {` + policy + "}"),
	}
}

// settled has the app ready on some clusters.
func settled(policy string, clusters ...string) []string {
	lines, listed := begun(policy), []string{}
	for _, cluster := range clusters {
		lines, listed = append(lines, gets(cluster, 1), ready(cluster, 1)), append(listed, cluster+"=1")
	}
	return append(lines, lists("True", listed...), "rest")
}

const (
	pickTwo = "placementType: PickN, numberOfClusters: 2"
	fixedAB = "placementType: PickFixed, clusterNames: [a, b]"
)

func budget(fields string) string { return spec("strategy: {rollingUpdate: {" + fields + "}}") }

// cellOf takes the line "later" for a minute that passes.
func cellOf(t *testing.T, lines []string) *history.Cell {
	t.Helper()
	later := slices.Index(lines, "later")
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "later" })
	for i := range lines {
		lines[i] = strings.ReplaceAll(lines[i], "\t", " ")
	}
	cell := &history.Cell{Hub: historytest.Parse(t, lines...), Actors: map[string][]string{"placer": {roleController}}}
	for i, version := range cell.Hub.Versions {
		if later >= 0 && version.Revision > uint64(later) {
			cell.Hub.Versions[i].At = version.At.Add(time.Minute)
		}
	}
	return cell
}

func clausesOf(breaches []history.Breach) (clauses []string) {
	for _, breach := range breaches {
		clauses = append(clauses, breach.Clause)
	}
	return clauses
}

type row struct {
	start, then []string
	// broken is the one clause that the history breaks, or "".
	broken string
}

func TestInvariants(t *testing.T) {
	three, two, fixed := settled("", "a", "b", "c"), settled(pickTwo, "b", "c"), settled(fixedAB, "a", "b")
	untrackable := []string{edit("v2"), gets("a", 2), answer("a", 2, "True", "WorkNotTrackable")}
	moved := []string{spec("policy: {clusterNames: [c, d]}, strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}"), lists("True", "c", "d"), "rest", gets("c", 1)}
	for name, test := range map[string]row{
		"one at a time":                        {three, []string{edit("v2"), gets("a", 2), ready("a", 2), gets("b", 2), ready("b", 2), gets("c", 2)}, ""},
		"two at a time":                        {three, []string{edit("v2"), gets("a", 2), gets("b", 2)}, clauseUnavailability},
		"a percentage rounds up":               {three, []string{budget("maxUnavailable: 34%"), "rest", edit("v2"), gets("a", 2), gets("b", 2)}, ""},
		"an answer to the old generation":      {three, []string{edit("v2"), gets("a", 2), answer("a", 1, "True", "Again"), gets("b", 2)}, clauseUnavailability},
		"a failure that it may not have seen":  {three, []string{edit("v2"), answer("b", 1, "False", "Down"), gets("a", 2)}, ""},
		"a failure that it has seen":           {three, []string{answer("b", 1, "False", "Down"), "rest", edit("v2"), gets("a", 2)}, clauseUnavailability},
		"the failed cluster itself":            {three, []string{answer("b", 1, "False", "Down"), "rest", edit("v2"), gets("b", 2)}, ""},
		"a budget that it may not have seen":   {three, []string{edit("v2"), budget("maxUnavailable: 0"), gets("a", 2)}, ""},
		"a budget that it has seen":            {three, []string{budget("maxUnavailable: 0"), "rest", edit("v2"), gets("a", 2)}, clauseUnavailability},
		"a deleted placement":                  {three, []string{"scenario ClusterResourcePlacement p gone", loses("a"), loses("b"), loses("c")}, ""},
		"a cluster that has left":              {three, []string{budget("maxUnavailable: 0"), "rest", "scenario MemberCluster a gone", loses("a")}, ""},
		"untrackable, too soon":                {three, append(slices.Clone(untrackable), gets("b", 2)), clauseUntrackable},
		"untrackable, after its period":        {three, append(slices.Clone(untrackable), "later", gets("b", 2)), ""},
		"a move that surges by one":            {fixed, append(slices.Clone(moved), ready("c", 1), loses("a"), gets("d", 1)), ""},
		"a move that removes too soon":         {fixed, append(slices.Clone(moved), loses("a")), clauseUnavailability},
		"a surge past an unanswered Work":      {fixed, append(slices.Clone(moved), gets("d", 1)), clauseSurge},
		"a surge past a failed Work":           {fixed, append(slices.Clone(moved), answer("c", 1, "False", "Down"), gets("d", 1)), ""},
		"a tainted cluster":                    {begun(""), []string{gets("d", 1)}, clauseTaints},
		"a cluster that is not named":          {begun(fixedAB), []string{gets("c", 1)}, clauseFixed},
		"a cluster that is no member":          {begun(""), []string{gets("e", 1)}, clauseEligible},
		"a cluster tainted since its pick":     {begun(""), []string{"rest", "scenario MemberCluster a {spec: {taints: [{key: busy}]}}", "rest", gets("a", 1)}, ""},
		"a Work of no placement":               {begun("")[:6], []string{carries("a", 1)}, clauseDeletion},
		"a pick lost to a taint":               {three, []string{"scenario MemberCluster a {spec: {taints: [{key: busy}]}}", loses("a")}, clauseSticky},
		"a pick lost to growth":                {two, []string{spec("policy: {numberOfClusters: 3}"), loses("b")}, clauseResize},
		"a pick lost to shrinking":             {two, []string{spec("policy: {numberOfClusters: 1}"), lists("True", "c=1"), "rest", loses("b")}, ""},
		"a pick lost and made again":           {two, []string{spec("policy: {tolerations: [{key: other}]}"), loses("b"), gets("b", 1)}, clauseRescheduling},
		"a version that never was":             {three, []string{edit("v3"), gets("a", 2)}, clauseSelectors},
		"an older version":                     {three, []string{edit("v2"), edit("v3"), "rest", gets("a", 2)}, ""},
		"an object that is not selected":       {begun(""), []string{carries("a", 1, "{apiVersion: v1, kind: Secret, metadata: {namespace: ns, name: key}}")}, clauseSelectors},
		"an object of the fleet's":             {begun(""), []string{carries("a", 1, "{apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: ResourceOverride, metadata: {name: o}}")}, clauseNamespace},
		"an Event":                             {begun(""), []string{carries("a", 1, "{apiVersion: v1, kind: Event, metadata: {name: e}}")}, clauseLocalObjects},
		"a kind that has no history":           {begun(""), []string{carries("a", 1, "{apiVersion: v1, kind: LimitRange, metadata: {namespace: ns, name: l}}")}, ""},
		"bookkeeping":                          {begun(""), []string{carries("a", 1, manifest("v1", "uid: u"))}, clauseBookkeeping},
		"an override":                          {three, []string{goldOverride, carries("a", 2, manifest("v1", "labels: {tier: gold}"))}, ""},
		"an override that it may not see":      {three, []string{goldOverride, edit("v2"), gets("a", 2)}, ""},
		"an override that it has seen":         {three, []string{goldOverride, "rest", edit("v2"), gets("a", 2)}, clauseOverrides},
		"a rewrite with nothing new":           {three, []string{joins("e", ""), carries("a", 2, manifest("v1", ""))}, clauseQuiet},
		"a rewrite for a new apply strategy":   {three, []string{spec("strategy: {applyStrategy: {type: ReportDiff}}"), carries("a", 2, manifest("v1", ""))}, ""},
		"the names that sort last":             {begun(pickTwo), []string{lists("True", "b", "c")}, ""},
		"a name that sorts earlier":            {begun(pickTwo), []string{lists("True", "a", "c")}, clauseRanking},
		"a better cluster that it may not see": {begun(pickTwo), []string{joins("e", ""), lists("True", "b", "c")}, ""},
		"a preference ignored": {begun(pickTwo + ", affinity: {clusterAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {labelSelector: {matchLabels: {env: prod}}}}]}}"),
			[]string{lists("True", "b", "c")}, clauseRanking},
		"Available with no Work":         {begun(""), []string{lists("True", "a=1")}, clauseStatus},
		"Available at the new index":     {three, []string{edit("v2"), gets("a", 2), lists("True", "a=2", "b", "c")}, clauseStatus},
		"Available as it may still seem": {three, []string{answer("a", 1, "False", "Down"), lists("True", "a=1", "b", "c")}, ""},
		"Available though it has seen":   {three, []string{answer("a", 1, "False", "Down"), "rest", lists("True", "a=1", "b", "c")}, clauseStatus},
		"Available of all but one":       {three, []string{"placer ClusterResourcePlacement p {status: {placementStatuses: [{clusterName: a}]}}"}, clauseStatus},
		"a cluster that is listed twice": {three, []string{lists("True", "a", "a")}, clauseQuiet},
	} {
		t.Run(name, func(t *testing.T) {
			var breaches []history.Breach
			for _, invariant := range invariants {
				found := invariant.Judge(cellOf(t, slices.Concat(test.start, test.then)))
				NewWithT(t).Expect(invariant.Clauses).To(ContainElements(clausesOf(found)))
				breaches = append(breaches, found...)
			}
			NewWithT(t).Expect(strings.Join(clausesOf(breaches), " ")).To(Equal(test.broken), "%+v", breaches)
		})
	}
}

func TestConvergence(t *testing.T) {
	three, fixed := settled("", "a", "b", "c"), settled(fixedAB, "a", "b")
	for name, test := range map[string]row{
		"settled":                      {three, nil, ""},
		"a controller that is idle":    {begun(""), nil, clausePickAll},
		"a candidate left out":         {three, []string{joins("e", "")}, clausePickAll},
		"too few, and it says so":      {three, []string{spec("policy: {placementType: PickN, numberOfClusters: 4}"), lists("False", "a=1", "b=1", "c=1")}, ""},
		"too few, and it does not":     {three, []string{spec("policy: {placementType: PickN, numberOfClusters: 4}")}, clauseShortfall},
		"too many":                     {three, []string{spec("policy: {" + pickTwo + "}")}, clauseResize},
		"a name that was removed":      {fixed, []string{spec("policy: {clusterNames: [a]}")}, clauseFixed},
		"a cluster that has gone":      {three, []string{"scenario MemberCluster a gone"}, clauseLeaving},
		"Works on a former pick":       {fixed, []string{spec("policy: {clusterNames: [a]}"), lists("True", "a=1")}, clauseFinishes},
		"an old version":               {three, []string{edit("v2")}, clauseFinishes},
		"an override left out":         {three, []string{goldOverride}, clauseFinishes},
		"an object that has gone":      {three, []string{"scenario ConfigMap app gone"}, clauseFinishes},
		"held back by a failure":       {three, []string{edit("v2"), gets("a", 2), answer("a", 2, "False", "Down"), lists("True", "a", "b", "c")}, ""},
		"held back by the budget":      {three, []string{budget("maxUnavailable: 0"), edit("v2")}, ""},
		"a failure that is not shown":  {three, []string{answer("a", 1, "False", "Down")}, clauseStatus},
		"readiness that is not shown":  {three, []string{lists("True", "a", "b", "c")}, clauseStatus},
		"Works of a deleted placement": {three, []string{"scenario ClusterResourcePlacement p gone"}, clauseDeletion},
		"a reserved namespace":         {three, []string{spec("resourceSelectors: [{version: v1, kind: Namespace, name: default}]")}, clauseInvalid},
	} {
		t.Run(name, func(t *testing.T) {
			breaches := eachPlacement(unfinished)(cellOf(t, slices.Concat(test.start, test.then)))
			NewWithT(t).Expect(strings.Join(clausesOf(breaches), " ")).To(Equal(test.broken), "%+v", breaches)
		})
	}
}
