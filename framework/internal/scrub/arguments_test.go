package scrub

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestNamed(t *testing.T) {
	for text, want := range map[string][]string{
		`--dsn=host=db password=one`:                     {"one"},
		`--url=https://example.com/?a=b&token=two&c=d`:   {"two"},
		`--header Authorization: Bearer three`:           {"three"},
		`exec ctl --v=2 --token four --api-key='f i ve'`: {"four", "f i ve"},
		`cloud={"password":"six","region":"east"}`:       {"six"},
		`--token-file=/token --use-token --token=${T}`:   nil,
	} {
		NewWithT(t).Expect(Named(text)).To(Equal(want), text)
	}
}
