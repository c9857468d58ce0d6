package matrix

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/internal/celpath"
	"github.com/fleetproof/fleetproof/matrix/internal/template"
)

// ReadsMetric reports whether the step's expectation is about one.
func (s Step) ReadsMetric() bool { return s.Expectation() != nil && s.Expectation().Metric != "" }

func (c *scriptCheck) expectation(e *Expectation, never bool) {
	c.looksAt(e)
	c.require(!never || (e.Count == nil && e.AtMost == nil), "never takes no count")
	c.require(never || e.Count != nil || e.AtMost != nil, "say how many objects match, with count")
	c.require(e.As == "" || (e.Count != nil && *e.Count == 1 && !e.OrMore && e.AtMost == nil && e.Metric == ""), "as needs count: 1, without orMore")
	c.require(!e.OrMore || (e.Count != nil && *e.Count > 0), "orMore needs a count above 0, or it could never fail")
	if e.AtMost != nil {
		c.require(!e.OrMore && ptr.Deref(e.Count, 0) <= *e.AtMost, "atMost takes no orMore, and with count it is the upper end of a range")
		c.require(e.Count != nil || *e.AtMost == 0 || (e.Target.Of == "" && (e.Target.Name == "" || (e.Target.Namespace == "" && c.cell.Contract.Kind(e.Target.Kind).Namespaced))),
			"the target is one object, so atMost: %d could never fail", *e.AtMost)
	}
	if e.Where != "" {
		err := template.Check(e.Where, slices.Concat(sortedKeys(c.scope), template.RunTimeVariables, []string{"object"})...)
		c.require(err == nil, "where: %v", err)
	}
	if first := e.OnlyAfter; first != nil {
		c.require(e == c.current.Eventually && e.Metric+first.Metric+first.As == "" && first.After == 0, "onlyAfter goes in an eventually, and takes neither metric, as nor after")
		// Its kind is then checked against the cluster that the step has settled on. Revisions of two clusters have no order.
		c.expectation(first, false)
	}
	c.save(e.As, e.Target.Kind)
}

func (c *scriptCheck) looksAt(e *Expectation) {
	switch {
	case e.Metric != "":
		c.require(e.Target == Target{} && e.About == "" && !e.Current, "metric stands in place of kind, namespace, name, of and about, and takes no current")
		c.require(metricName.MatchString(e.Metric) || strings.Contains(e.Metric, "$("), "%q is not the name of a metric; give its labels under match", e.Metric)
		c.sample(e.Match, e.Where)
		c.current.Cluster = cmp.Or(c.current.Cluster, Hub)
		c.errors = append(c.errors, c.at.checkCluster(c.current.Cluster))
	case e.About != "":
		c.require(e.Target == Target{} && !e.Current, "about stands in place of kind, namespace, name and of, and takes no current")
		c.known("saved object", e.About, sortedKeys(c.kinds))
		c.current.Cluster, e.Target.Kind = cmp.Or(c.current.Cluster, c.places[e.About]), EventKind
		c.kind(EventKind)
	default:
		c.target(&e.Target, false)
	}
}

// sample refuses what no sample could meet, and a never would therefore pass.
func (c *scriptCheck) sample(match Object, where string) {
	fields := sortedKeys(match)
	for _, use := range celpath.Uses(cmp.Or(where, "true")) {
		if len(use.Path) == 2 && use.Path[0] == "object" && use.Path[1] != celpath.Any {
			fields = append(fields, use.Path[1])
		}
	}
	for _, key := range fields {
		c.known("field of a sample", key, []string{"labels", "value"})
	}
	isLater := func(value any) bool { text, _ := value.(string); return strings.Contains(text, "$(") }
	labels, isMapping := match["labels"].(Object)
	c.require(isMapping || match["labels"] == nil || isLater(match["labels"]), "labels must be a mapping")
	for _, name := range sortedKeys(labels) {
		_, isText := labels[name].(string)
		c.require(isText || labels[name] == nil, "label %s is text, so put %v in quotes", name, labels[name])
	}
	switch value := match["value"].(type) {
	case nil, int, int64, float64:
	default:
		c.require(isLater(value) || value == "NaN" || value == "+Inf" || value == "-Inf", "the value of a sample is a number; to compare it, use where")
	}
}

var metricName = regexp.MustCompile(`^[a-zA-Z_:][\w:]*$`)

func (c *scriptCheck) noWrites(n *NoWrites) {
	if n.Target != (Target{}) {
		c.target(&n.Target, false)
	} else if c.current.Cluster != "" {
		c.errors = append(c.errors, c.at.checkCluster(c.current.Cluster))
	}
	if n.Verb != "" {
		c.known("verb", n.Verb, []string{"create", "update", "delete"})
	}
	if n.Since != "" {
		c.known("earlier step", n.Since, c.names)
	}
	c.require(len(c.programRoles()) > 0, "noWrites is about the subject's processes, and this scenario tests none")
}

var exitCode = regexp.MustCompile(`^([1-9]?\d|1\d\d|2[0-4]\d|25[0-5]|nonzero|any|.*\$\(.*)?$`)

func (c *scriptCheck) command(step Step) {
	if ending := step.Ending(); ending != nil {
		_, err := regexp.Compile(ending.Output)
		c.require(err == nil || strings.Contains(ending.Output, "$("), "output: %v", err)
		_, err = regexp.Compile(ending.OutputLacks)
		c.require(err == nil || strings.Contains(ending.OutputLacks, "$("), "outputLacks: %v", err)
		c.require(exitCode.MatchString(ending.ExitCode), "exitCode is a number up to 255, nonzero or any, not %q", ending.ExitCode)
	}
	if step.Finish != nil {
		c.known("command in the background", step.Finish.Of, c.commands)
		delete(c.unfinished, step.Finish.Of)
		return
	}
	c.known("role under test that is a command", step.Run.Role, slices.DeleteFunc(c.programRoles(), func(role string) bool { return !c.cell.Contract.Role(role).Command }))
	if step.Run.Background != "" {
		c.require(step.Run.Ending == Ending{}, "for a command in the background, exitCode, output and after go in the step finish")
		_, running := c.unfinished[step.Run.Background]
		c.require(!running, "the command %s is still in the background", step.Run.Background)
		c.commands, c.unfinished[step.Run.Background] = append(c.commands, step.Run.Background), c.at
	}
}

// allFinished keeps a command that never started, or never ends, from passing the checks that follow it.
func (c *scriptCheck) allFinished() {
	for _, name := range sortedKeys(c.unfinished) {
		c.errors = append(c.errors, c.unfinished[name].Errorf("no step waits for the end of %s: add finish: {of: %[1]s}", name))
	}
}
