package testbed

import (
	"errors"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetproof/fleetproof/framework/internal/certificate"
	"github.com/fleetproof/fleetproof/framework/internal/contract"
	"github.com/fleetproof/fleetproof/framework/internal/plan"
	"github.com/fleetproof/fleetproof/internal/process"
)

// Webhook is where a process serves its webhooks on loopback.
type Webhook struct {
	Address string
	certificate.Identity
}

// NewWebhook picks a free address.
func NewWebhook() (*Webhook, error) {
	identity, err := certificate.New()
	address, addressErr := process.FreeAddress()
	return &Webhook{address, identity}, errors.Join(err, addressErr)
}

// pointConversions returns the CRDs with their conversion webhooks at an address that the converter keeps across restarts.
func (k *Cluster) pointConversions(c *plan.Case, crds contract.CRDs) (_ contract.CRDs, err error) {
	if c.Plan.Converter(c.Contract) == nil || !k.Local() {
		return crds, nil
	}
	if k.Conversion == nil {
		if k.Conversion, err = NewWebhook(); err != nil {
			return nil, err
		}
	}
	crds = slices.Clone(crds)
	for i := range crds {
		if contract.ConvertsByWebhook(crds[i]) {
			crds[i] = crds[i].DeepCopy()
			webhook := crds[i].Spec.Conversion.Webhook
			url := "https://" + k.Conversion.Address + ptr.Deref(webhook.ClientConfig.Service.Path, "")
			webhook.ClientConfig = &apiextensionsv1.WebhookClientConfig{URL: &url, CABundle: k.Conversion.Authority}
		}
	}
	return crds, nil
}
