package clusters

import (
	"encoding/json"
	"os"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/tools/clientcmd/api/latest"
	v1 "k8s.io/client-go/tools/clientcmd/api/v1"
)

// WriteKubeconfig saves a kubeconfig whose one context has the given name, readable by its owner alone.
// It is JSON, which is also YAML, so that a script needs no library to read it.
func WriteKubeconfig(path, name string, config *rest.Config) error {
	var file v1.Config
	err := latest.Scheme.Convert(&clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters: map[string]*clientcmdapi.Cluster{name: {
			Server: config.Host, TLSServerName: config.ServerName, InsecureSkipTLSVerify: config.Insecure,
			CertificateAuthority: config.CAFile, CertificateAuthorityData: config.CAData,
		}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{name: {
			Token: config.BearerToken, TokenFile: config.BearerTokenFile, Exec: config.ExecProvider, AuthProvider: config.AuthProvider,
			ClientCertificate: config.CertFile, ClientCertificateData: config.CertData, ClientKey: config.KeyFile, ClientKeyData: config.KeyData,
		}},
	}, &file, nil)
	if err != nil {
		return err
	}
	file.APIVersion, file.Kind = "v1", "Config"
	text, err := json.Marshal(file)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
