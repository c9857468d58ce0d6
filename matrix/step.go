package matrix

import (
	"cmp"
	"time"

	"go.yaml.in/yaml/v3"
)

// Step is one line of a scenario. Exactly one of its verbs is set.
type Step struct {
	// Name is how failures and gaps refer to the step. It defaults to step-N.
	Name string `yaml:"name"`
	// Clause is what a failure here breaks. It defaults to the scenario's first. Any other clause of
	// the contract than the scenario's own makes the step a precondition.
	Clause string `yaml:"clause"`
	// Otherwise is "error" for a check that breaks no promise when it fails, but without which the cell cannot tell.
	Otherwise string `yaml:"otherwise"`
	// If leaves the step out of the cells in which it is false.
	If *bool `yaml:"if"`
	// Copies makes the step that many times, with the variable copy counting from 1.
	Copies int `yaml:"copies"`
	// Cluster is where the step acts or looks. It defaults to that of a saved object, or else to the kind's first.
	Cluster string `yaml:"cluster"`

	Create *Create `yaml:"create"`
	Patch  *Patch  `yaml:"patch"`
	Delete *Target `yaml:"delete"`
	// Expect makes the API server's answer to a write a check.
	Expect string `yaml:"expect"`
	// Saying is a regular expression for the text of that rejection or warning.
	Saying string `yaml:"saying"`
	// User is who the API server takes a write to be from. The default is an admin.
	User *User `yaml:"user"`
	// Optional skips a write or a message whose object is missing or already there, and lets a fault meet nothing.
	Optional bool `yaml:"optional"`

	// Eventually waits until an expectation is true.
	Eventually *Expectation `yaml:"eventually"`
	// Holds requires an expectation to be true from now until the subject has settled.
	Holds *Expectation `yaml:"holds"`
	// Never requires that nothing matches from the last check until the subject has settled.
	Never *Expectation `yaml:"never"`
	// NoWrites requires that the subject changes nothing from an earlier step until it has settled.
	NoWrites *NoWrites `yaml:"noWrites"`
	// Settle waits until the subject has reacted to all that has happened.
	Settle *struct{} `yaml:"settle"`
	// Converge waits until the contract finds nothing left to do.
	Converge *struct{} `yaml:"converge"`

	Tell *Message `yaml:"tell"`
	// Run runs the program of a role that is a command.
	Run *Run `yaml:"run"`
	// Finish waits for a command that runs in the background.
	Finish *Finish `yaml:"finish"`

	Fault *Fault `yaml:"fault"`
	// Await waits until the named fault has met its request, and saves that request under the same name.
	Await string `yaml:"await"`
	// Lift ends the named fault.
	Lift string `yaml:"lift"`
	// Restart kills the process that plays a role, and starts it again.
	Restart string `yaml:"restart"`

	// Position is the line of the scenario that the step comes from.
	Position Position `yaml:"-"`

	// node is set while the step has expressions that need a running cell.
	node *yaml.Node
}

// The values of Step.Expect.
const (
	Accepted = "Accepted"
	Rejected = "Rejected"
	// Warned and NotWarned are Accepted, with and without a warning.
	Warned    = "Warned"
	NotWarned = "NotWarned"
)

// User is an identity to impersonate.
type User struct {
	Name   string   `yaml:"name,required"`
	Groups []string `yaml:"groups"`
}

// Create makes an object.
type Create struct {
	// Object is merged over the fixture's, if one is named. Its apiVersion may be left out.
	Object  Object `yaml:"object" values:"kubectl"`
	Fixture string `yaml:"fixture"`
	With    Object `yaml:"with"`
	// As saves the result under a name.
	As string `yaml:"as"`
}

// Target names one object, or for an expectation any number of them.
type Target struct {
	// Of is the name under which a step saved the object. A successor of the same name is not that object.
	Of   string `yaml:"of"`
	Kind string `yaml:"kind"`
	// Namespace is ignored for a cluster-scoped kind.
	Namespace string `yaml:"namespace"`
	Name      string `yaml:"name"`
}

// Patch sends a JSON merge patch: either Merge, or Status and Conditions to the status subresource.
type Patch struct {
	Target Target `yaml:",inline"`
	Merge  Object `yaml:"merge" values:"kubectl"`
	Status Object `yaml:"status" values:"kubectl"`
	// Conditions each take the place of the one of their type, and leave the others. A message and a time are filled in.
	Conditions []Object `yaml:"conditions" values:"kubectl"`
}

// Expectation says how many objects match.
type Expectation struct {
	Target Target `yaml:",inline"`
	// Match is a partial object. Null requires a field to be absent, and conditions match by type.
	Match Object `yaml:"match"`
	// Where is a CEL condition on object, tried on those that pass Match.
	Where string `yaml:"where"`
	Count *int   `yaml:"count"`
	// OrMore makes Count the least that may match.
	OrMore bool `yaml:"orMore"`
	// AtMost is the most that may match. With Count it makes a range.
	AtMost *int `yaml:"atMost"`
	// Current requires each condition in Match, or else the status, to have observed the object's present generation.
	Current bool `yaml:"current"`
	// About looks at the Kubernetes Events of the object that was saved under this name.
	About string `yaml:"about"`
	// Metric looks at the samples of one of the subject's metrics, each of which is an object with labels and a value.
	Metric string `yaml:"metric"`
	// OnlyAfter, in an eventually, is what has to have been true first, since the last action.
	OnlyAfter *Expectation `yaml:"onlyAfter"`
	// As saves the one matching object under a name.
	As string `yaml:"as"`
	// After is how long the subject may rightly wait for a timer before it acts.
	After time.Duration `yaml:"after"`
}

// EventKind is the kind that an expectation with About looks at.
const EventKind = "Event"

// NoWrites names the objects that the subject must leave alone. With no target, those are all of the contract's kinds.
type NoWrites struct {
	Target Target `yaml:",inline"`
	// Since is the name of an earlier step. It defaults to the previous one.
	Since string `yaml:"since"`
	// Verb is create, update or delete. Empty means any write.
	Verb string `yaml:"verb"`
}

// Run starts a command through the tap, and waits for its end.
type Run struct {
	Role string `yaml:"role,required"`
	// Args go after those in the subject's file.
	Args []string `yaml:"args"`
	// Background lets later steps go on while it runs. Finish then refers to it by this name, and checks how it ends.
	Background string `yaml:"background"`
	Ending     Ending `yaml:",inline"`
}

// Finish waits for the end of a command.
type Finish struct {
	Of     string `yaml:"of,required"`
	Ending Ending `yaml:",inline"`
}

// Ending is how a command has to end.
type Ending struct {
	// ExitCode is a number, "nonzero" or "any". It defaults to 0.
	ExitCode string `yaml:"exitCode"`
	// Output is a regular expression for what it prints, on either stream.
	Output string `yaml:"output"`
	// OutputLacks is a regular expression for what it must not print.
	OutputLacks string `yaml:"outputLacks"`
	// After is how long it may rightly take, on top of budgets.settle.
	After time.Duration `yaml:"after"`
}

// Message tells the fake that plays a role to do something.
type Message struct {
	Role string `yaml:"role,required"`
	Do   string `yaml:"do,required"`
	With Object `yaml:"with"`
}

// Fault is trouble that the tap makes for one role.
type Fault struct {
	// Name lets later steps await and lift the fault.
	Name string `yaml:"name"`
	Role string `yaml:"role,required"`
	Do   Effect `yaml:"do,required"`
	// Kind is the kind whose watches, or requests, are affected. For requests, empty means any of the contract's.
	Kind string `yaml:"kind"`
	// Verb is create, update (which includes patch), status, delete or read. Empty means any write.
	Verb string `yaml:"verb"`
	// Nth is which matching request from now is hit. Zero means the first.
	Nth int `yaml:"nth"`
}

// Effect is what a fault does.
type Effect string

// Effects on watches, on everything, and on one request.
const (
	// HoldWatch keeps events back until the fault is lifted.
	HoldWatch Effect = "HoldWatch"
	// CutWatch closes the watch, dropping held events. The client can resume it.
	CutWatch Effect = "CutWatch"
	// ExpireWatch ends the watch with 410, dropping held events. The client has to list again.
	ExpireWatch Effect = "ExpireWatch"

	// Partition closes every watch and fails every request until the fault is lifted.
	Partition Effect = "Partition"

	// Conflict, TooManyRequests, ServerError and Timeout answer 409, 429, 500 and 504, and apply nothing.
	Conflict        Effect = "Conflict"
	TooManyRequests Effect = "TooManyRequests"
	ServerError     Effect = "ServerError"
	Timeout         Effect = "Timeout"
	// LoseResponse applies the request and breaks the connection.
	LoseResponse Effect = "LoseResponse"
	// Crash applies the request, kills the process before it hears so, and starts it again.
	Crash Effect = "Crash"
	// Pause keeps the request from the API server until the fault is lifted.
	Pause Effect = "Pause"
)

// OnWatch reports whether the effect is on watches.
func (e Effect) OnWatch() bool { return e == HoldWatch || e == CutWatch || e == ExpireWatch }

// OnRequest reports whether the effect is on one request.
func (e Effect) OnRequest() bool { return !e.OnWatch() && e != Partition }

// Lasts reports whether the effect goes on until it is lifted.
func (e Effect) Lasts() bool { return e == HoldWatch || e == Partition || e == Pause }

// Expectation returns the step's expectation, whichever verb holds it, or nil.
func (s Step) Expectation() *Expectation { return cmp.Or(s.Eventually, s.Holds, s.Never) }

// Acts reports whether the step changes the world that the subject reacts to.
func (s Step) Acts() bool {
	return s.Create != nil || s.Patch != nil || s.Delete != nil || s.Tell != nil
}

// Waits reports whether the step only waits and looks. Any other is an action: a write, a message, a command, or the start or end of a fault.
func (s Step) Waits() bool {
	return s.Expectation() != nil || s.NoWrites != nil || s.Finish != nil || s.Settle != nil || s.Converge != nil || s.Await != ""
}

// Checks reports whether the step can find a clause broken.
func (s Step) Checks() bool {
	return s.Otherwise == "" && (s.Expectation() != nil || s.NoWrites != nil || s.Ending() != nil || s.Expect != "" || s.Converge != nil || s.Await != "")
}

// Ending returns how the command that the step waits for has to end, or nil.
func (s Step) Ending() *Ending {
	if s.Finish != nil {
		return &s.Finish.Ending
	} else if s.Run != nil && s.Run.Background == "" {
		return &s.Run.Ending
	}
	return nil
}
