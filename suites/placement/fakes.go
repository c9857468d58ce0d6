package placement

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/fleet"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
	"github.com/fleetproof/fleetproof/suites/claim"
)

// answerMessages set how a member answers its Works.
var answerMessages = map[string]fleet.Answer{"Fail": fleet.Fail, "Stall": fleet.Stall, "TurnUnavailable": fleet.Unavailable, "Recover": fleet.Healthy}

// agentMessages are those that the fleet passes on to its member agent.
var agentMessages = []string{"Join", "GoSilent", "TurnUnhealthy", "ReportProperties", "Leave"}

// Fakes returns those of the roles hub and fleet.
func Fakes() map[string]framework.Fake {
	return map[string]framework.Fake{"hub": claim.Fakes()["hub"], "fleet": {Configure: configureFleet, Parse: parseForFleet}}
}

func configureFleet(options matrix.Arguments, _ framework.Company) (framework.StartFake, error) {
	return func(ctx context.Context, access framework.Access) (fakes.Fake, error) {
		return fleet.Start(ctx, access.Hub, fleet.Options{FinishNamespaces: !access.HubHasControllers})
	}, options.Decode(&struct{}{})
}

func parseForFleet(do string, with matrix.Arguments) (framework.Command, error) {
	if slices.Contains(agentMessages, do) {
		command, err := claim.Fakes()["member-agent"].Parse(do, with)
		return func(ctx context.Context, fake fakes.Fake) error { return command(ctx, fake.(*fleet.Fleet).Agent) }, err
	}
	var message struct {
		Cluster    string   `yaml:"cluster,required"`
		Namespaces []string `yaml:"namespaces"`
	}
	known := slices.Concat(agentMessages, slices.Sorted(maps.Keys(answerMessages)), []string{"ReportNamespaces"})
	return func(ctx context.Context, fake fakes.Fake) error {
		if answer, is := answerMessages[do]; is {
			return fake.(*fleet.Fleet).SetAnswer(ctx, message.Cluster, answer)
		}
		return fake.(*fleet.Fleet).ReportNamespaces(ctx, message.Cluster, message.Namespaces)
	}, cmp.Or(with.Position.Known("message", do, known), with.Decode(&message))
}
