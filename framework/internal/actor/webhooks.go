package actor

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/fleetproof/fleetproof/framework/internal/manifest"
	"github.com/fleetproof/fleetproof/framework/internal/settle"
	"github.com/fleetproof/fleetproof/framework/internal/testbed"
	"github.com/fleetproof/fleetproof/matrix"
)

// webhooks points an API server at a program on loopback. Its methods do nothing on nil.
type webhooks struct {
	home    *testbed.Cluster
	address string
	objects []manifest.Object
	set     *manifest.Set
}

// prepareWebhooks writes tls.crt and tls.key, and adds the references that start with "webhook.". With no endpoint it makes one.
func prepareWebhooks(home *testbed.Cluster, endpoint *testbed.Webhook, configurations []manifest.Object, scratch string, references map[string]string) (_ *webhooks, err error) {
	if endpoint == nil {
		if endpoint, err = testbed.NewWebhook(); err != nil {
			return nil, err
		}
	}
	address := endpoint.Address
	_, port, _ := net.SplitHostPort(address)
	references["webhook.address"], references["webhook.port"], references["webhook.certDir"] = address, port, scratch
	w := &webhooks{home: home, address: address}
	for _, configuration := range configurations {
		configuration.Unstructured = configuration.DeepCopy()
		hooks, _ := configuration.Object["webhooks"].([]any)
		for _, hook := range hooks {
			if hook, isObject := hook.(matrix.Object); isObject {
				hook["clientConfig"] = matrix.Object{"url": "https://" + address + pathOf(hook), "caBundle": base64.StdEncoding.EncodeToString(endpoint.Authority)}
			}
		}
		configuration.Object["webhooks"] = append(hooks, w.canary(len(w.objects)))
		w.objects = append(w.objects, configuration)
	}
	return w, errors.Join(os.WriteFile(filepath.Join(scratch, "tls.crt"), endpoint.Certificate, 0o600), os.WriteFile(filepath.Join(scratch, "tls.key"), endpoint.Key, 0o600))
}

func pathOf(hook matrix.Object) string {
	path, _, _ := unstructured.NestedString(hook, "clientConfig", "service", "path")
	written, _, _ := unstructured.NestedString(hook, "clientConfig", "url")
	if parsed, err := url.Parse(written); err == nil && written != "" {
		return parsed.Path
	}
	return path
}

func (w *webhooks) canaryLabel(n int) string {
	return fmt.Sprintf("fleetproof.dev/canary-%s-%d", strings.ReplaceAll(w.address, ":", "-"), n)
}

// canary is a webhook that always fails, as it trusts no certificate, on objects with its label.
// The API server gives no other sign that it has taken up a configuration.
func (w *webhooks) canary(n int) matrix.Object {
	return matrix.Object{
		"name": "canary.fleetproof.dev", "admissionReviewVersions": []any{"v1"}, "sideEffects": "None", "failurePolicy": "Fail",
		"clientConfig":   matrix.Object{"url": "https://" + w.address},
		"objectSelector": matrix.Object{"matchLabels": matrix.Object{w.canaryLabel(n): "true"}},
		"rules":          []any{matrix.Object{"operations": []any{"CREATE"}, "apiGroups": []any{""}, "apiVersions": []any{"v1"}, "resources": []any{"configmaps"}}},
	}
}

func (w *webhooks) awaitCanaries(ctx context.Context, inForce bool) error {
	api := corev1client.NewForConfigOrDie(w.home.Admin).ConfigMaps(metav1.NamespaceDefault)
	for n := range w.objects {
		probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "canary-", Labels: map[string]string{w.canaryLabel(n): "true"}}}
		if err := wait.PollUntilContextTimeout(ctx, settle.Tick, 30*time.Second, true, func(ctx context.Context) (bool, error) {
			_, err := api.Create(ctx, probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			return inForce == (err != nil && strings.Contains(err.Error(), "canary.fleetproof.dev")), nil
		}); err != nil {
			return fmt.Errorf("%s: the API server has not followed the change to this configuration: %w", w.objects[n].Source, err)
		}
	}
	return nil
}

func (w *webhooks) listening(ctx context.Context) bool {
	if w == nil {
		return true
	}
	connection, err := (&net.Dialer{}).DialContext(ctx, "tcp", w.address)
	return err == nil && connection.Close() == nil
}

func (w *webhooks) install(ctx context.Context) (err error) {
	if w == nil {
		return nil
	}
	if w.set, err = manifest.NewSet(w.home.Cluster); err == nil {
		err = w.set.Create(ctx, w.objects)
	}
	if err != nil {
		return err
	}
	return w.awaitCanaries(ctx, true)
}

func (w *webhooks) remove() error {
	if w == nil || w.set == nil {
		return nil
	}
	if err := w.set.Remove(); err != nil {
		return err
	}
	return w.awaitCanaries(context.Background(), false)
}
