package selection_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	placementv1alpha1 "github.com/fleetproof/fleetproof/apis/placement/v1alpha1"
	"github.com/fleetproof/fleetproof/internal/selection"
)

func TestAVocabularyAdmitsOnlyWhatItCanDeliver(t *testing.T) {
	g := NewWithT(t)
	var class placementv1alpha1.ClusterProviderClass
	g.Expect(yaml.UnmarshalStrict([]byte(`spec: {selectorVocabulary: {
  labelKeys: [{key: region, values: [east, west]}, {key: team}], propertyKeys: [{key: nodes, min: "2", max: "8"}]}}`), &class)).To(Succeed())
	nodes := func(operator, value string) string {
		return `matchClusterPropertyExpressions: [{key: nodes, operator: ` + operator + `, values: ["` + value + `"]}]`
	}
	for text, admitted := range map[string]bool{
		`matchLabels: {region: east, team: any}`: true, `matchLabels: {region: mars}`: false, `matchLabels: {zone: a}`: false,
		`matchLabelExpressions: [{key: region, operator: In, values: [east, west]}]`: true,
		`matchLabelExpressions: [{key: region, operator: In, values: [east, mars]}]`: false,
		`matchLabelExpressions: [{key: region, operator: NotIn, values: [east]}]`:    false,
		nodes("Ge", "8"): true, nodes("Gt", "8"): false, nodes("Le", "2"): true, nodes("Lt", "2"): false,
		nodes("Eq", "5"): true, nodes("Eq", "9"): false, nodes("Ge", "many"): false,
	} {
		var term placementv1alpha1.Term
		g.Expect(yaml.UnmarshalStrict([]byte(text), &term)).To(Succeed())
		g.Expect(selection.Admits(&class, []placementv1alpha1.Term{term})).To(Equal(admitted), text)
	}
}
