package e2e_test

import "testing"

func TestACommandIsJudgedByHowItEnds(t *testing.T) {
	u := newUser(t)
	u.write("broken", "#!/no/such/interpreter\n")
	subject := u.subject("shell", "[sh, -c]", "  - {roles: [broken], command: [./broken]}\nbudgets: {settle: 2s}")
	u.verify(1, "--matrix", "test/e2e/testdata/commands", "--subject", subject)
	u.hasVerdicts(map[string]string{
		"commands/refuses/does=right":       "passed",
		"commands/refuses/does=nothing":     "failed SHELL: it exited with 0",
		"commands/refuses/does=other-words": `failed SHELL: it printed "fine"`,
		"commands/refuses/does=dies":        "failed SHELL: it exited with 137",
		"commands/never-ends":               "failed SHELL: it was still running",
		"commands/cannot-start":             "error .*could not start",
	})
}
