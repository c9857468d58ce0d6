package tap

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/fleetproof/fleetproof/framework/internal/record"
)

func isSecret(request record.Request) bool {
	return request.Resource.Group == "" && request.Resource.Resource == "secrets"
}

// noteSecrets reads the bodies of a request about Secrets. A subject may log what it reads or writes, whether or not the contract lists that kind.
func (t *Tap) noteSecrets(request record.Request, bodies ...[]byte) {
	if t.Secret == nil || !isSecret(request) {
		return
	}
	for _, body := range bodies {
		var secrets []corev1.Secret
		switch object, _, _ := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil); object := object.(type) {
		case *corev1.Secret:
			secrets = []corev1.Secret{*object}
		case *corev1.SecretList:
			secrets = object.Items
		}
		for _, secret := range secrets {
			for key, value := range secret.Data {
				t.Secret(key, value)
			}
			for key, value := range secret.StringData {
				t.Secret(key, []byte(value))
			}
		}
	}
}
