package claim

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/fleetproof/fleetproof/fakes"
	"github.com/fleetproof/fleetproof/fakes/hub"
	"github.com/fleetproof/fleetproof/fakes/issuer"
	"github.com/fleetproof/fleetproof/fakes/memberagent"
	"github.com/fleetproof/fleetproof/fakes/provisioner"
	"github.com/fleetproof/fleetproof/framework"
	"github.com/fleetproof/fleetproof/matrix"
)

// Fakes returns the fake for each role.
func Fakes() map[string]framework.Fake {
	return map[string]framework.Fake{
		roleIssuer:      {Configure: configureIssuer},
		roleProvisioner: {Configure: configureProvisioner, Parse: parseForProvisioner},
		roleHub:         {Configure: configureHub},
		roleMemberAgent: {Configure: configureAgent, Parse: parseForAgent},
	}
}

func configureIssuer(options matrix.Arguments, cell framework.Company) (framework.StartFake, error) {
	return func(ctx context.Context, access framework.Access) (fakes.Fake, error) {
		return issuer.Start(ctx, access.Hub, issuer.Options{
			ClaimsPerPolicy: cell.Settings.Int("claimsPerPolicy"), ClaimsPerFleet: cell.Settings.Int("claimsPerFleet"),
			EligibleKeys: cell.Settings.Strings("eligibleKeys"), HeartbeatTimeout: cell.Settings.Duration("heartbeatTimeout"),
		})
	}, options.Decode(&struct{}{})
}

func configureHub(options matrix.Arguments, _ framework.Company) (framework.StartFake, error) {
	return func(ctx context.Context, access framework.Access) (fakes.Fake, error) {
		return hub.Start(ctx, access.Hub, hub.Options{})
	}, options.Decode(&struct{}{})
}

func configureProvisioner(options matrix.Arguments, _ framework.Company) (framework.StartFake, error) {
	var chosen struct {
		Mode      provisioner.Mode `yaml:"mode"`
		Gated     bool             `yaml:"gated"`
		Finalizer bool             `yaml:"finalizer"`
		Factory   bool             `yaml:"factory"`
	}
	if err := options.Decode(&chosen); err != nil {
		return nil, err
	}
	modes := []string{string(provisioner.Fulfill), string(provisioner.Fail), string(provisioner.Ignore)}
	return func(ctx context.Context, access framework.Access) (fakes.Fake, error) {
		configured := provisioner.Options{Mode: chosen.Mode, Gated: chosen.Gated, Finalizer: chosen.Finalizer}
		if chosen.Factory && access.NewCluster == nil {
			return nil, options.Position.Errorf("factory goes with needs: {newClusters: true}")
		} else if chosen.Factory {
			configured.Factory = factory{access, map[string]func() error{}}
		}
		return provisioner.Start(ctx, access.Hub, configured)
	}, options.Position.Known("mode", cmp.Or(string(chosen.Mode), modes[0]), modes)
}

// factory makes clusters with the run's backend. Only the provisioner's one worker calls it.
type factory struct {
	framework.Access
	removers map[string]func() error
}

func (f factory) Create(ctx context.Context, order provisioner.Order) (err error) {
	if f.removers[order.Name] == nil {
		f.removers[order.Name], err = f.NewCluster(ctx, order.Name)
	}
	return err
}

func (f factory) Delete(_ context.Context, name string) error {
	if remove := f.removers[name]; remove != nil {
		return remove()
	}
	return nil
}

func parseForProvisioner(do string, with matrix.Arguments) (framework.Command, error) {
	return func(_ context.Context, fake fakes.Fake) error {
		if do == "Release" {
			fake.(*provisioner.Provisioner).Release()
		} else {
			fake.(*provisioner.Provisioner).Hold()
		}
		return nil
	}, cmp.Or(with.Position.Known("message", do, []string{"Release", "Hold"}), with.Decode(&struct{}{}))
}

func configureAgent(options matrix.Arguments, cell framework.Company) (framework.StartFake, error) {
	chosen := struct {
		Join string `yaml:"join"`
	}{"Auto"}
	if err := options.Decode(&chosen); err != nil {
		return nil, err
	}
	return func(ctx context.Context, access framework.Access) (fakes.Fake, error) {
		return memberagent.Start(ctx, access.Hub, memberagent.Options{
			ThroughHub: slices.Contains(cell.Roles, roleHub), ManualJoin: chosen.Join == "Manual", Cluster: access.HomeName, Member: access.Home,
		})
	}, options.Position.Known("way to join", chosen.Join, []string{"Auto", "Manual"})
}

func parseForAgent(do string, with matrix.Arguments) (framework.Command, error) {
	var message struct {
		Cluster    string            `yaml:"cluster,required"`
		Age        time.Duration     `yaml:"age"`
		Properties map[string]string `yaml:"properties"`
	}
	err := cmp.Or(with.Position.Known("message", do, []string{"Join", "GoSilent", "TurnUnhealthy", "ReportProperties", "Leave"}), with.Decode(&message))
	return func(ctx context.Context, fake fakes.Fake) error {
		agent := fake.(*memberagent.Agent)
		switch do {
		case "Join":
			return agent.Join(ctx, message.Cluster)
		case "GoSilent":
			return agent.GoSilent(ctx, message.Cluster, message.Age)
		case "TurnUnhealthy":
			return agent.TurnUnhealthy(ctx, message.Cluster, message.Age)
		case "ReportProperties":
			return agent.ReportProperties(ctx, message.Cluster, message.Properties)
		}
		return agent.Leave(ctx, message.Cluster)
	}, err
}
