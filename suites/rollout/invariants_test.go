package rollout_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetproof/fleetproof/framework/history"
	"github.com/fleetproof/fleetproof/internal/historytest"
	"github.com/fleetproof/fleetproof/matrix"
)

// broken returns the invariants that the last line breaks, with no cache lagging.
func broken(t *testing.T, contract *matrix.Contract, lines []string) (names []string) {
	versions := historytest.Parse(t, lines...).Versions
	last, live := versions[len(versions)-1], map[string]history.Version{}
	for _, version := range versions[:len(versions)-1] {
		live[string(version.Object.GetUID())] = version
	}
	write := matrix.Write{Object: last.Object.Object, Change: string(last.Change), Deletes: last.Deletes(), Settings: contract.Settings, Objects: map[string][]matrix.Object{}}
	if last.Previous != nil {
		write.OldObject = last.Previous.Object
	}
	for _, kind := range contract.Kinds {
		write.Objects[kind.Kind] = []matrix.Object{}
	}
	for _, version := range live {
		if version.Change != history.Removed {
			write.Objects[version.Kind] = append(write.Objects[version.Kind], version.Object.Object)
		}
	}
	for _, invariant := range contract.Invariants {
		if invariant.Kind != last.Kind {
			continue
		}
		applies, err := invariant.Applies(write)
		holds := true
		if applies {
			holds, err = invariant.Holds(write)
		}
		if NewWithT(t).Expect(err).NotTo(HaveOccurred(), invariant.Name); !holds {
			names = append(names, invariant.Name)
		}
	}
	return names
}

func work(cluster string, index int) string {
	return fmt.Sprintf(`hub Work %[1]s {metadata: {namespace: fleet-member-%[1]s, generation: %[2]d,
		labels: {kubernetes-fleet.io/parent-CRP: app, kubernetes-fleet.io/parent-resource-snapshot-index: "%[2]d"}}, spec: {version: %[2]d}}`, cluster, index)
}

func available(cluster string, index int) string {
	return fmt.Sprintf(`fleet Work %s {status: {conditions: [{type: Available, status: "True", observedGeneration: %d}]}}`, cluster, index)
}

func removed(cluster string) string { return "hub Work " + cluster + " gone" }

func onRun(status string) string { return "hub ClusterStagedUpdateRun r {status: " + status + "}" }

func approved(name string) string {
	return `user ClusterApprovalRequest ` + name + ` {metadata: {generation: 1}, status: {conditions: [{type: Approved, status: "True", observedGeneration: 1}]}}`
}

// settled has version 1 on a, b and c.
func settled(spec string, more ...string) []string {
	lines := []string{"user ClusterResourcePlacement app {spec: " + spec + "}"}
	for _, cluster := range []string{"a", "b", "c"} {
		lines = append(lines, "user MemberCluster "+cluster+" {}", work(cluster, 1), available(cluster, 1))
	}
	return append(lines, more...)
}

const external = "{strategy: {type: External}}"

// running has a run of version 2, with a and b in stage one and c in stage two. first adds fields to stage one.
func running(first string, more ...string) []string {
	stages := `[{name: one, ` + first + `}, {name: two}]`
	return append(settled(external,
		`user ClusterStagedUpdateStrategy s {spec: {stages: `+stages+`}}`,
		`user ClusterStagedUpdateRun r {spec: {placementName: app, stagedRolloutStrategyName: s, state: Run}}`,
		onRun(`{resourceSnapshotIndexUsed: "2", stagedUpdateStrategySnapshot: {stages: `+stages+`}, stagesStatus: `+progress()+`}`),
	), more...)
}

// progress has these clusters and stages succeeded.
func progress(done ...string) string {
	text := `[{stageName: one, clusters: [{clusterName: a}, {clusterName: b}]}, {stageName: two, clusters: [{clusterName: c}]}]`
	for _, name := range done {
		text = strings.Replace(text, "Name: "+name, "Name: "+name+`, conditions: [{type: Succeeded, status: "True"}]`, 1)
	}
	return text
}

func TestInvariants(t *testing.T) {
	contract, err := matrix.Bundled("rollout")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	const (
		single, before, after = "maxConcurrency: 1", "beforeStageTasks: [{type: Approval}]", "afterStageTasks: [{type: Approval}]"
		initialized, succeeds = `{conditions: [{type: Initialized, status: "True"}]}`, `{conditions: [{type: Succeeded, status: "True"}]}`
		removesD              = `{deletionStageStatus: {clusters: [{clusterName: d}]}}`
		gated                 = `{deletionStageStatus: {beforeStageTaskStatus: [{type: Approval}]}}`
		pickThree             = `{policy: {numberOfClusters: 3}}`
		evictA                = `user ClusterResourcePlacementEviction e {spec: {placementName: app, clusterName: a}}`
		blocked               = `hub ClusterResourcePlacementEviction e {status: {conditions: [{type: Valid, status: "True"}, {type: Executed, status: "False"}]}}`
		accepts               = `hub ClusterApprovalRequest q {metadata: {generation: 1}, status: {conditions: [{type: Approved, status: "True", observedGeneration: %d}, {type: ApprovalAccepted, status: "True"}]}}`
		bothBudgets           = "evictions-leave-enough evictions-leave-enough-available"
	)
	done := func(clusters ...string) string { return onRun("{stagesStatus: " + progress(clusters...) + "}") }
	withD := func(first string, more ...string) []string {
		return running(first, append([]string{"user MemberCluster d {}", work("d", 1), onRun(removesD)}, more...)...)
	}
	evicting := func(budget string, more ...string) []string {
		return settled(pickThree, slices.Concat([]string{"user ClusterResourcePlacementDisruptionBudget app {spec: " + budget + "}", evictA}, more, []string{removed("a")})...)
	}
	failing := map[string]bool{}
	for name, test := range map[string]struct {
		lines []string
		want  string
	}{
		"a rolling update needs no run":   {settled("{}", work("a", 2)), ""},
		"an update with no run":           {settled(external, work("a", 2)), "only-in-a-run"},
		"a removal with no run":           {settled(external, removed("a")), "only-in-a-run"},
		"a label is no update":            {settled(external, `hub Work a {metadata: {labels: {x: z}}}`), ""},
		"a cluster leaves":                {settled(external, "user MemberCluster a gone", removed("a")), ""},
		"an eviction needs no run":        {settled(external, evictA, removed("a")), ""},
		"a blocked eviction is no excuse": {settled(external, evictA, blocked, removed("a")), "only-in-a-run"},
		"the first cluster":               {running(single, work("a", 2)), ""},
		"a stopped run":                   {running(single, `user ClusterStagedUpdateRun r {spec: {state: Stop}}`, work("a", 2)), "only-in-a-run"},
		"a run that has ended":            {running(single, onRun(succeeds), work("a", 2)), "only-in-a-run"},
		"another placement's run":         {running(single, `user ClusterStagedUpdateRun r {spec: {placementName: other}}`, work("a", 2)), "only-in-a-run"},
		"a cluster in no stage":           {running(single, work("d", 2)), "stages-in-order"},
		"the second cluster first":        {running(single, work("b", 2)), "within-concurrency"},
		"two at once":                     {running(single, work("a", 2), work("b", 2)), "within-concurrency"},
		"one after the other":             {running(single, work("a", 2), available("a", 2), work("b", 2)), ""},
		"room for two":                    {running("maxConcurrency: 2", work("a", 2), work("b", 2)), ""},
		"a percentage is rounded down":    {running("maxConcurrency: 99%", work("a", 2), work("b", 2)), "within-concurrency"},
		"but not to nothing":              {running("maxConcurrency: 1%", work("a", 2)), ""},
		"the next stage too soon":         {running(single, done("a"), work("c", 2)), "stages-in-order"},
		"the next stage":                  {running(single, done("a", "b"), work("c", 2)), ""},
		"no approval before":              {running(before, work("a", 2)), "gates-are-passed"},
		"an approval before":              {running(before, approved("r-before-one"), work("a", 2)), ""},
		"another gate's approval":         {running(after, done("a", "b"), approved("r-before-one"), work("c", 2)), "gates-are-passed"},
		"an approval after":               {running(after, done("a", "b"), approved("r-after-one"), work("c", 2)), ""},
		"a removal too soon":              {withD(single, done("a", "b"), removed("d")), "removals-come-last"},
		"a removal before an approval":    {withD(after, done("a", "b", "c"), removed("d")), "removals-come-last"},
		"a removal at the end":            {withD(single, done("a", "b", "c"), removed("d")), ""},
		"a removal at a shut gate":        {withD(single, done("a", "b", "c"), onRun(gated), removed("d")), "removals-are-approved"},
		"a removal at an open gate":       {withD(single, done("a", "b", "c"), onRun(gated), approved("r-before-delete-stage"), removed("d")), ""},
		"a true plan":                     {running(before, onRun(initialized)), ""},
		"a plan without the tasks":        {running(before, onRun(`{stagedUpdateStrategySnapshot: {stages: [{name: one}, {name: two}]}}`), onRun(initialized)), "plan-is-the-strategy"},
		"an update that happened":         {running(single, work("a", 2), available("a", 2), done("a")), ""},
		"an update with an old answer":    {running(single, work("a", 2), done("a")), "updates-happened"},
		"an update that was never made":   {running(single, done("a")), "updates-happened"},
		"success":                         {running(single, done("a", "b", "c", "one", "two"), onRun(succeeds)), ""},
		"a stage that ends":               {running(after, done("a", "b"), approved("r-after-one"), done("a", "b", "one")), ""},
		"a stage that ends unapproved":    {running(after, done("a", "b"), done("a", "b", "one")), "stages-end-whole"},
		"a stage that ends half done":     {running(single, done("a"), done("a", "one")), "stages-end-whole"},
		"success with a stage to go":      {running(single, done("a", "b", "c", "one"), onRun(succeeds)), "success-is-earned"},
		"success with a Work to remove":   {withD(single, done("a", "b", "c", "one", "two"), onRun(succeeds)), "success-is-earned"},
		"a current approval":              {[]string{approved("q"), fmt.Sprintf(accepts, 1)}, ""},
		"a stale approval":                {[]string{approved("q"), fmt.Sprintf(accepts, 0)}, "accepts-only-approvals"},
		"room in the budget":              {evicting("{minAvailable: 2}"), ""},
		"no room":                         {evicting("{minAvailable: 3}"), bothBudgets},
		"a percentage is rounded up":      {evicting("{minAvailable: 67%}"), bothBudgets},
		"one may be down":                 {evicting("{maxUnavailable: 1}"), ""},
		"one has gone already":            {evicting("{maxUnavailable: 1}", removed("b")), bothBudgets},
		"one is being updated":            {evicting("{maxUnavailable: 1}", work("b", 2)), "evictions-leave-enough-available"},
		"the evicted one is down itself":  {evicting("{minAvailable: 3}", work("a", 2)), ""},
		"a first answer":                  {[]string{evictA, blocked}, ""},
		"a second answer":                 {[]string{evictA, blocked, strings.Replace(blocked, "False", "True", 1)}, "answers-are-final"},
	} {
		names := broken(t, contract, test.lines)
		NewWithT(t).Expect(strings.Join(names, " ")).To(Equal(test.want), name)
		for _, name := range names {
			failing[name] = true
		}
	}
	for _, invariant := range contract.Invariants {
		NewWithT(t).Expect(failing).To(HaveKey(strings.TrimPrefix(invariant.Name, "namespaced-")), "no case breaks it")
	}
}
