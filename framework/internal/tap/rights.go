package tap

import (
	"context"
	"net/http"
	"strings"

	"github.com/fleetproof/fleetproof/framework/internal/record"
)

// impersonate leaves it to the API server to authorize the actor as its ServiceAccount.
func (a *Actor) impersonate(header http.Header) {
	if a.ServiceAccount == "" {
		return
	}
	for name := range header {
		if strings.HasPrefix(name, "Impersonate-") {
			header.Del(name)
		}
	}
	header.Set("Impersonate-User", "system:serviceaccount:"+strings.Replace(a.ServiceAccount, "/", ":", 1))
}

// answered reports a refusal as an RBAC rule would name it. Admission's own 403s, such as for
// a namespace that is being deleted, are no lack of rights, and do not name the user.
func (a *Actor) answered(r *http.Request, request record.Request, status int, body []byte) {
	if status != http.StatusForbidden || a.Forbidden == nil || (body != nil && !strings.Contains(string(body), "system:serviceaccount:")) {
		return
	}
	verb, resource := request.Verb, request.Resource.GroupResource().String()
	if r.Method == http.MethodPatch {
		verb = "patch"
	} else if verb == record.VerbDelete && request.Name == "" {
		verb = "deletecollection"
	}
	if resource == "" {
		resource = r.URL.Path
	}
	a.Forbidden(strings.TrimSuffix(verb+" "+resource+"/"+request.Subresource, "/"))
}

type answerKey struct{}

// withAnswer lets the reverse proxy, which all actors share, tell one of them a status.
func withAnswer(ctx context.Context, answered func(status int)) context.Context {
	return context.WithValue(ctx, answerKey{}, answered)
}

func noteForbidden(response *http.Response) error {
	if answered, asked := response.Request.Context().Value(answerKey{}).(func(int)); asked {
		answered(response.StatusCode)
	}
	return nil
}
