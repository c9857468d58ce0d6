package matrix

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/matrix/internal/template"
)

func isMetric(step Step) bool { return step.Expectation() != nil && step.Expectation().Metric != "" }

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
		for key := range e.Match {
			c.known("field of a sample", key, []string{"labels", "value"})
		}
		c.current.Cluster = cmp.Or(c.current.Cluster, Hub)
	case e.About != "":
		c.require(e.Target == Target{} && !e.Current, "about stands in place of kind, namespace, name and of, and takes no current")
		c.known("saved object", e.About, sortedKeys(c.kinds))
		c.current.Cluster, e.Target.Kind = cmp.Or(c.current.Cluster, c.places[e.About]), EventKind
		c.kind(EventKind)
	default:
		c.target(&e.Target, false)
	}
}

var metricName = regexp.MustCompile(`^[a-zA-Z_:][\w:]*$`)

func (c *scriptCheck) noWrites(n *NoWrites) {
	if n.Target != (Target{}) {
		c.target(&n.Target, false)
	}
	if n.Since != "" {
		c.known("earlier step", n.Since, c.names)
	}
	c.require(len(c.programRoles()) > 0, "noWrites is about the subject's processes, and this scenario tests none")
}

var exitCode = regexp.MustCompile(`^(\d{1,3}|nonzero|any|.*\$\(.*)?$`)

func (c *scriptCheck) command(step Step) {
	if ending := step.Ending(); ending != nil {
		_, err := regexp.Compile(ending.Output)
		c.require(err == nil || strings.Contains(ending.Output, "$("), "output: %v", err)
		c.require(exitCode.MatchString(ending.ExitCode), "exitCode is a number, nonzero or any, not %q", ending.ExitCode)
	}
	if step.Finish != nil {
		c.known("command in the background", step.Finish.Of, c.commands)
		return
	}
	c.known("role under test that is a command", step.Run.Role, slices.DeleteFunc(c.programRoles(), func(role string) bool { return !c.cell.Contract.Role(role).Command }))
	if step.Run.Background != "" {
		c.require(step.Run.Ending == Ending{}, "for a command in the background, exitCode, output and after go in the step finish")
		c.commands = append(c.commands, step.Run.Background)
	}
}
