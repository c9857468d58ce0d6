package loop

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// patcher answers each patch with the next of its resourceVersions.
type patcher struct {
	client.Client
	answers []string
}

func (p *patcher) Patch(_ context.Context, object client.Object, _ client.Patch, _ ...client.PatchOption) error {
	object.SetResourceVersion(p.answers[0])
	p.answers = p.answers[1:]
	return nil
}

func TestAPatchToAVersionThatWasReplacedIsNotSent(t *testing.T) {
	g, server := NewWithT(t), &patcher{answers: []string{"1", "2", "3"}}
	cached := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "a", UID: uuid.NewUUID(), ResourceVersion: "1"}}
	patch := func(object *corev1.ConfigMap, value string) (*corev1.ConfigMap, error) {
		return Patch(t.Context(), server, object, func(object *corev1.ConfigMap) { object.Data = map[string]string{"key": value} })
	}

	g.Expect(patch(cached, "stored nothing")).To(HaveField("ResourceVersion", "1"))
	written, err := patch(cached, "first")
	g.Expect(written, err).To(HaveField("ResourceVersion", "2"))

	_, err = patch(cached, "second")
	g.Expect(err).To(Satisfy(apierrors.IsConflict))
	g.Expect(patch(written, "second")).To(HaveField("ResourceVersion", "3"))
}
