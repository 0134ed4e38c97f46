# Installs what the real-client, browser, Wine and packaging tests need into $tools, and tells the tests where it is.
# shellcheck shell=bash disable=SC2154

client_version=2.1.358

export DEBIAN_FRONTEND=noninteractive
packages=(chromium firefox-esr fish fonts-dejavu-core gcc git iproute2 libc6-dev shellcheck strace tmux util-linux wine wine64 zsh)
command -v npm > /dev/null || packages+=(npm)
apt-get update -qq
apt-get install -y -qq --no-install-recommends "${packages[@]}" > /dev/null
command -v micromamba > /dev/null || { echo "micromamba is needed, for the other Pythons and PowerShell" >&2; exit 1; }

conda_forge() {
  local prefix=$tools/$1
  shift
  [ -d "$prefix" ] || micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
}

for version in 3.11 3.12 3.13 3.14 3.15; do
  conda_forge "pythons/$version" "python=$version"
done
conda_forge old-python python=3.9
conda_forge geckodriver geckodriver
conda_forge powershell powershell
conda_forge windows-bash --platform win-64 m2-bash
conda_forge windows-python --platform win-64 python=3.12

# pip judges markers by this machine, so colorama, which click needs only on Windows, is named.
python3 -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' |
  "$tools/pythons/3.12/bin/python" -m pip install --quiet --upgrade --root-user-action=ignore --requirement /dev/stdin colorama \
    --platform win_amd64 --only-binary :all: --target "$tools/windows-python/Lib/site-packages"

npm install --silent --ignore-scripts --prefix "$tools/client" "@anthropic-ai/claude-code@$client_version"
npm install --silent --ignore-scripts --prefix "$tools/typescript" typescript@5
npm install --silent --ignore-scripts --prefix "$tools/ccstatusline" ccstatusline@2.2.30
clients=("$tools"/client/node_modules/@anthropic-ai/claude-code-linux-*/claude)

export PATH="$PATH:$tools/geckodriver/bin:$tools/powershell/bin:$tools/typescript/node_modules/.bin:$tools/ccstatusline/node_modules/.bin"
export TESTS_NEED_TOOLS=1
export TESTS_CLIENT=${clients[0]}
export TESTS_PYTHONS=$tools/pythons
export TESTS_OLD_PYTHON=$tools/old-python/bin/python3.9
export TESTS_WINDOWS_PYTHON=$tools/windows-python/python.exe
export TESTS_GIT_BASH=$tools/windows-bash/Library/usr/bin/bash.exe
