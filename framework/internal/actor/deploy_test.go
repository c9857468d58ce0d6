package actor

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestOnlyAWorkloadsOwnEarlierPodIsWaitedFor(t *testing.T) {
	for holder, kind := range map[string]string{
		"acme-7cd78c59f8-mdvhg_1": "Deployment", "acme-7cd78c59f8-mdvhg": "Deployment", "acme-mdvhg_1": "DaemonSet", "acme-0_1": "StatefulSet",
		"acme-webhook-7cd78c59f8-mdvhg_1": "", "acme-webhook-0": "", "other-mdvhg": "", "": "",
	} {
		for tried := range podSuffixes {
			workload := &unstructured.Unstructured{Object: map[string]any{"kind": tried, "metadata": map[string]any{"name": "acme"}}}
			NewWithT(t).Expect(namesPodOf(workload, holder)).To(Equal(tried == kind), "%s of a %s", holder, tried)
		}
	}
}
