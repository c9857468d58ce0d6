package tap

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestTheMessageOfARefusal(t *testing.T) {
	g := NewWithT(t)
	for _, encoding := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), encoding)
		for sent, kept := range map[string]string{"size: too big": "size: too big", strings.Repeat("x", 601): strings.Repeat("x", 600) + "..."} {
			body, err := runtime.Encode(info.Serializer, failure(http.StatusUnprocessableEntity, metav1.StatusReasonInvalid, sent))
			g.Expect(messageOf(body), err).To(Equal(kept), encoding)
		}
	}
	g.Expect(messageOf([]byte("<html>"))).To(BeEmpty())
}
