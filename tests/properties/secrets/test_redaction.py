import base64
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kontext.domain.secrets.redaction import Secret, find_secrets, redact, redact_diff, redact_lines
from tests import secret_samples

# Every secret here is assembled when the tests run, so that no scanner finds one in this file.
_random = random.Random(7)


def chars(count, alphabet=string.ascii_letters + string.digits):
    return "".join(_random.choices(alphabet, k=count))


def digits(count):
    return chars(count, string.digits)


def hexes(count):
    return chars(count, "0123456789abcdef")


def key_block(kind, *lines):
    label = f"{kind}PRIVATE KEY-----"
    return "\n".join([f"-----BEGIN {label}", *lines, f"-----END {label}"])


TOKENS = [
    ("github-token", "ghp_" + chars(36)),
    ("github-token", "github_pat_" + chars(22) + "_" + chars(59)),
    ("gitlab-token", "glpat-" + chars(20)),
    ("aws-access-key", "AKIA" + chars(16, string.ascii_uppercase + "234567")),
    ("google-key", "AIza" + chars(35)),
    ("google-key", "GOCSPX-" + chars(28)),
    ("slack-token", f"xoxb-{digits(12)}-{digits(12)}-{chars(24)}"),
    ("slack-webhook", f"hooks.slack.com/services/T{digits(8)}/B{digits(8)}/{chars(24)}"),
    ("discord-webhook", f"discord.com/api/webhooks/{digits(18)}/{chars(68)}"),
    ("stripe-key", "sk_live_" + chars(24)),
    ("anthropic-key", "sk-ant-api03-" + chars(93)),
    ("openai-key", "sk-proj-" + chars(100)),
    ("openai-key", "sk-" + chars(48)),
    ("npm-token", "npm_" + chars(36)),
    ("pypi-token", "pypi-AgE" + chars(100)),
    ("rubygems-key", "rubygems_" + hexes(48)),
    ("docker-token", "dckr_pat_" + chars(27)),
    ("huggingface-token", "hf_" + chars(34)),
    ("sendgrid-key", f"SG.{chars(22)}.{chars(43)}"),
    ("twilio-key", "SK" + hexes(32)),
    ("mailchimp-key", hexes(32) + "-us12"),
    ("shopify-token", "shpat_" + hexes(32)),
    ("digitalocean-token", "dop_v1_" + hexes(64)),
    ("databricks-token", "dapi" + hexes(32)),
    ("vault-token", "hvs." + chars(90)),
    ("grafana-token", f"glsa_{chars(32)}_{hexes(8)}"),
    ("linear-key", "lin_api_" + chars(40)),
    ("atlassian-token", "ATATT3" + chars(180)),
    ("groq-key", "gsk_" + chars(52)),
    ("telegram-token", f"{digits(10)}:AA{chars(33)}"),
    ("age-key", "AGE-SECRET-KEY-1" + chars(58, string.ascii_uppercase)),
    ("jwt", f"eyJ{chars(30)}.eyJ{chars(60)}.{chars(43)}"),
    ("private-key", key_block("", chars(64), chars(7) + "=")),
    ("private-key", key_block("OPENSSH ", chars(70)).replace("\n", "\\n")),
    (
        "private-key",
        key_block(
            "RSA ", "Proc-Type: 4,ENCRYPTED", f"DEK-Info: AES-128-CBC,{hexes(32)}", chars(64)
        ),
    ),
]
SECRETS = [(rule, "Use {} to push.", token) for rule, token in TOKENS] + [
    ("github-token", "GITHUB_TOKEN={}", "ghs_" + chars(36)),
    ("url-password", "postgres://app:{}@db.internal/shop", chars(12)),
    ("url-password", "redis://:{}@cache:6379", chars(4) + "@" + chars(6)),
    ("authorization", "curl -H 'Authorization: Bearer {}'", hexes(40)),
    ("authorization", "Authorization: Basic {}", chars(22) + "1="),
    ("password", "password = {}", chars(6, string.ascii_lowercase) + "2"),
    ("password", "DB_PASSWORD={}", chars(12, string.ascii_lowercase)),
    ("password", '{{"password": "{}"}}', chars(6) + " " + chars(6)),
    ("password", "Server=db;Pwd={};Encrypt=true", chars(10) + "!"),
    ("password", "**Password:** `{}`", chars(10) + "4"),
    ("password", "password: '{}'", "$" + chars(5) + "9!" + chars(4)),
    ("password", 'password = "{}"', chars(4) + "(7" + chars(6)),
    ("secret", "aws_secret_access_key = {}", chars(20) + "/" + chars(19)),
    ("secret", "aws_secret_access_key = {}", "/" + chars(39)),
    ("secret", "session_token = {}", chars(900)),
    ("password", "DB_PASSWORD_REPLICA={}", chars(14, string.ascii_lowercase)),
    ("password", 'password: str = Field(default="{}")', chars(20)),
    ("password", "Password for admin: {}", chars(14)),
    ("password", "<Password><![CDATA[{}]]></Password>", chars(14)),
    ("password", "echo {} | docker login --password-stdin", chars(14)),
    ("url-password", r"postgres:\/\/app:{}@db\/shop", chars(14)),
    ("url-password", "postgres://app:{}@db/shop", "12/" + chars(14)),
    ("private-key", '{{"kty": "EC", "d": "{}"}}', chars(43)),
    ("secret", 'API_KEY = (\n    "{}"\n)', chars(32)),
    ("secret", "**API key**: {}", chars(32)),
    ("secret", "api_key: '{}'", hexes(32)),
    ("secret", "https://api.test/v1?access_token={}&page=2", chars(30)),
    ("secret", "AccountKey={};EndpointSuffix=core.windows.net", chars(86) + "=="),
    ("password", "smbclient //files/share -U ann%{}", chars(14)),
    ("password", "zip -r -P {} out.zip docs", chars(14)),
    ("password", "7z a -p{} out.7z", chars(14)),
    ("password", "snmpwalk -v2c -c {} switch", chars(14)),
    ("password", "twine upload -u ann -p {} dist/*", chars(14)),
    ("password", 'echo "ann:{}" | sudo chpasswd', chars(14)),
    ("password", "<password>{}</password>", chars(9) + "_" + chars(5)),
    ("password", "vault login {}", chars(24)),
    ("password", 'DriverManager.getConnection(url, "sa", "{}")', chars(14)),
    ("password", 'smtp.login("bot@shop.test", "{}")', chars(14)),
    ("password", "bindpw {}", chars(14) + "42"),
    ("password", "password:\n  - {}", chars(14) + "42"),
    ("secret", "GITHUB_PAT={}", chars(32)),
    ("secret", "db_creds: {}", chars(24)),
    ("secret", "Set-Cookie: connect.sid={}; Path=/", chars(32)),
    ("secret", "https://files.test/a?X-Amz-Signature={}&v=1", hexes(64)),
    ("password", 'password: Annotated[str, Field(min_length=8)] = "{}"', chars(20)),
    ("password", 'string Password {{ get; set; }} = "{}";', chars(20)),
    ("password", 'Dim password As String = "{}"', chars(20)),
    ("password", 'std::string password{{"{}"}};', chars(20)),
    ("password", 'variable "db_password" {{\n  type    = string\n  default = "{}"', chars(20)),
    ("password", "password = <<EOF\n{}\nEOF", chars(20)),
    ("password", r"\u0022password\u0022:\u0022{}\u0022", chars(20)),
    ("password", "%22password%22%3A%22{}%22%7D", chars(20)),
    ("password", '""password"":""{}""', chars(20)),
    ("password", "args:\n  - --password\n  - {}", chars(20)),
    ("secret", "deploy --api-key \\\n  {}", chars(20)),
    ("password", "['mysql', '-p{}']", chars(20)),
    ("password", r'"set -e\ncurl -u ann:{} $URL"', chars(20)),
    ("password", "ssh-keygen -t ed25519 -N '{}'", chars(20)),
    ("password", "openssl enc -aes-256-cbc -k {}", chars(20)),
    ("password", "rabbitmqctl add_user app {}", chars(20)),
    ("password", "sqlplus app/{}@db", chars(20)),
    ("password", "- name: DB_PASSWORD\n  value: |\n    {}", chars(20)),
    ("secret", '{{"value": "{}", "name": "API_KEY"}}', chars(32)),
    ("secret", "data:\n  DATABASE_URL: {}\nkind: Secret", chars(60)),
    ("password", 'machine ci.test login ann password "{}"', f"{chars(8)} {chars(8)}"),
    ("github-token", r"one\012{}", "ghp_" + chars(36)),
    ("private-key", "REM {}", key_block("", chars(64)).replace("\n", "\nREM ")),
]
HARMLESS = [
    'first_pass = "tokenize"',
    'RENDER_PASS = "shadows"',
    'FIELDS = [\n    "password",\n    "address2",\n    "token",\n    "X509v3Certificate",\n]',
    'password:\n  "minLength": 12',
    'PASSWORD_HELP = """\nChoose a long one.\n"""',
    "<password>\n  <minimum>12</minimum>\n</password>",
    "- name: DB_PASSWORD\n  value:\n    secretKeyRef: db1",
    "kind: Secret\ndata:\n  user: bG9jYWxob3N0\n  port: NTQzMg==\nstringData:\n  host: db1.lan",
    f"kind: Secret\nstringData:\n  ca.crt: |\n    {chars(60)}\n  url: ${{DB_URL}}",
    f"kind: Secret\ndata:\n  ca.crt: {chars(60)}\n---\nkind: ConfigMap\ndata:\n  a: {chars(60)}",
    "The machine must login with password authentication.",
    "- Reset the password\n- Step2 follows",
    "args:\n  - --ask-password\n  - --retries=10",
    "'password' => 'required|string|min:8',",
    "password: '%env(DB_PASSWORD)%'",
    "PASSWORD_LOGIN=enabled",
    "WHERE password=@Password",
    "helm uninstall secret-operator spark-k8s-operator",
    "api-key: " + base64.b64encode(b"test-api-key").decode(),
    f"Fixed in {hexes(40)} and {hexes(7)}.",
    f"image@sha256:{hexes(64)}",
    f'"integrity": "sha512-{chars(86)}=="',
    "-".join(map(hexes, (8, 4, 4, 4, 12))),
    "ghp_" + "x" * 36,
    "AKIA" + "IOSFODNN7EXAMPLE",
    "sk-ant-" + "your-key-goes-here-0123456789",
    "pk_live_" + chars(24),
    "password = <your password>",
    "password: ${DB_PASSWORD}",
    "PASSWORD=$DB_PASSWORD",
    "password = os.environ['DB_PASSWORD']",
    "password = settings.db_password",
    "connect(password=password)",
    "connect(password=db_password)",
    'password = "changeme"',
    "password: ********",
    "Password: hashed with a salt",
    "password: argon2id",
    "postgres://app:${ESCAPED_PASSWORD:-$DB_PASSWORD}@db/shop",
    "password = models.CharField(max_length=128)",
    "password: " + base64.b64encode(b"password").decode(),
    "token: src/i18n/k8s/x509.go",
    "the machine learning password manager",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "token = fetch_token(user_42)",
    "api_key: YOUR_API_KEY_1",
    "secret: prod/db-credentials-v2",
    "private_key: /etc/ssl/private/site2.pem",
    "Auth token: expires after 15 minutes",
    "max_tokens = 4096",
    "The task-scheduler-is-restarted-whenever-the-queue-grows-past-100.",
    "postgres://user:password@localhost/db",
    "https://example.com:8080/users/@me",
    "ssh://git@github.com:22/a/b.git",
    "Authorization: Bearer <token>",
    "Bearer authentication/authorization is used.",
    "PWD=/home/dev/project1",
    key_block("RSA ", "..."),
]


@pytest.mark.parametrize(("rule", "context", "secret"), SECRETS, ids=[s[0] for s in SECRETS])
def test_a_secret_is_taken_out_whole(rule, context, secret):
    assert redact(context.format(secret)) == (context.format(f"[redacted: {rule}]"), 1)


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_harmless_text_passes(text):
    assert find_secrets(text) == []


SECRET_MANIFEST = "apiVersion: v1\nkind: Secret\nstringData:\n"
WRAPPED = [
    "password: |\n  @\n  @\n\n  @\nkept: 1",
    "db:\n  token: >-  # rotated\n    @\n    @\n  kept: 1",
    "password: @\n  @\nkept: 1",
    'TOKEN = (\n    "@"\n    "@"\n)\nkept = 1',
    'TOKEN = (  # noqa\n    "ab"\n    "@"\n)\nkept = 1',
    'String token = "@"\n    + "@";\nkept();',
    "const token =\n  '@' +\n  '@';\nkept();",
    "db.password=@\\\n  @\nkept=1",
    "db.password=\\\n  @\nkept=1",
    'API_KEY="@\n@"\nkept=1',
    "password = <<EOF\n@\n@\nEOF\nkept",
    'const apiKey =\n  "@";\nkept();',
    'const apiKey: string =\n  "@";\nkept();',
    '{\n  apiKey:\n    "@",\n  kept: 1,\n}',
    'const key = process.env.API_KEY ||\n  "@";\nkept();',
    'os.environ.get(\n    "DB_PASSWORD",\n    "@",\n)\nkept',
    'db.setPassword(\n    "@"\n);\nkept();',
    'password = SecretStr(\n    "@"\n)\nkept',
    'get(url, auth=(\n    "bob",\n    "@",\n))\nkept',
    "<password>\n  @\n  @\n</password>\n<kept/>",
    'PASSWORD = """\n@\n@\n"""\nkept',
    "PASSWORD = '''\n@\n'''\nkept",
    "const token = `\n@\n`;\nkept();",
    "- name: DB_PASSWORD\n  value:\n    @\n- name: kept",
    "- name: DB_PASSWORD\n  value: |\n    @\n    @\n- name: kept",
    "curl https://h \\\n  -u \\\n  bob:@\nkept",
    "sshpass -p \\\n  @ ssh kept",
    "machine ci.test\nlogin bob\npassword\n  @\nkept",
    SECRET_MANIFEST + "  db: @\n\n  # old\n  mq: '@' # why\n  user: kept",
    SECRET_MANIFEST + "  db: |\n    @\n    @\n  user: kept",
    'kind: "Secret"\nstringData: {db: @, user: kept}',
    '{\n  "data": {\n    "db": "@",\n    "user": "kept"\n  },\n  "kind": "Secret"\n}',
    '{"kind":"Secret","stringData":{"user":"kept","db":"@"}}',
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("form", WRAPPED, ids=range(len(WRAPPED)))
def test_a_secret_is_found_across_lines(form, newline):
    text = form.replace("@", "Tq7hW2nR" + "c9YbK4dF").replace("\n", newline)
    safe = redact(text)[0]
    assert "Tq7h" not in safe and "K4dF" not in safe and "kept" in safe
    assert redact(safe) == (safe, 0)


@pytest.mark.parametrize("form", ["token: |\n{}", 'token = """\n{}"""', SECRET_MANIFEST + "{}"])
def test_the_middle_of_a_long_value_is_redacted(form):
    text = form.format("".join(f"  {chars(64)}\n" for _ in range(200)))
    assert redact_lines(text, 100, 100)[0].strip() == "[redacted: secret]"


def test_awkward_forms_are_redacted_and_their_look_alikes_are_not():
    secrets = secret_samples.secrets(held_out=False, seeds=3)
    missed = {s.form for s in secrets if not secret_samples.is_gone(s, redact(s.text)[0])}
    assert missed == {'client = Client("«b40»")'}  # nothing says that it is a secret
    assert [
        s.form for s in secret_samples.look_alikes(held_out=False) if find_secrets(s.text)
    ] == []


def test_a_secret_has_its_line_and_place():
    token = TOKENS[0][1]
    assert find_secrets(f"a\nb {token}\n\n{token}") == [
        Secret("github-token", 2, 4, 44),
        Secret("github-token", 4, 46, 86),
    ]


def test_allowed_items_are_text_or_wildcards_and_never_regexes():
    token = TOKENS[0][1]
    for item in (token, "ghp_*", f"*{token[9:14]}*{token[-3:]}"):
        assert find_secrets(token, [item]) == []
    for item in ("", "ghp_", "ghp_.+", "(a+)+$", "*a" * 500 + "b", f"{token}*{token[-1]}"):
        assert len(find_secrets(token, [item])) == 1


PIECES = [context.format(secret) for _, context, secret in SECRETS] + HARMLESS + list(" \n=:\"'")
PIECES += [sample.text for sample in secret_samples.secrets(held_out=False)]


@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_redacting_twice_changes_nothing(text):
    once, count = redact(text)
    assert redact(once) == (once, 0)
    assert (count == 0) == (once == text)


FILLER = "\n" + "a harmless line\n" * 300
files = st.lists(st.sampled_from([*PIECES, FILLER]), max_size=5).map("\n".join)


@settings(max_examples=60)
@given(files, st.data())
def test_lines_are_cut_as_from_the_whole_redacted_file(text, data):
    whole = redact(text, keep_lines=True)[0].split("\n")
    assert len(whole) == text.count("\n") + 1
    marked = [n for n, line in enumerate(whole, 1) if "[redacted" in line]
    first = data.draw(st.sampled_from([1, *marked]))
    assert redact_lines(text, first, first + 1) == whole[first - 1 : first + 1]


def test_a_diff_is_judged_by_both_of_its_files():
    old, new = (key_block("", *(chars(64) for _ in range(2))) + "\nend\n" for _ in range(2))
    removed, added = old.split("\n")[2], new.split("\n")[2]
    hidden = "[redacted: private-key]"
    diff = f"@@ -3 +3 @@ {old.split()[3]}\n-{removed}\n+{added}\n@@ -5,1 +5,1 @@\n end\n"
    expected = f"@@ -3 +3 @@\n-{hidden}\n+{hidden}\n@@ -5,1 +5,1 @@\n end\n"
    assert redact_diff(diff, old, new) == expected
    assert added not in redact_diff(diff, old, "")
    assert redact_diff("@@ -0,0 +1 @@\n+\ufeffa\n", "", "a\n") == "@@ -0,0 +1 @@\n+a\n"
