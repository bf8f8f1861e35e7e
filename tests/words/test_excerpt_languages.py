"""Outside English, a line is a whole sentence of the agent's, or there is none."""

import pytest

from thanos_voice.words.excerpt import excerpt


@pytest.mark.parametrize(
    "reply",
    [
        "Tous les tests passent désormais sur Linux et sur macOS, sauf ceux du module de paiement "
        "qui exigent une clé Stripe.",
        "A função arredonda sempre para o número par mais próximo, por isso o resultado do teste "
        "de ontem foi dois.",
        "今回新しく追加した設定値の取得関数は、保存済みの設定情報が存在する場合に限り最新の文字列を返します。",
        "你希望我现在直接删除旧的用户表，还是先保留到迁移后的数据全部验证完再处理？",
    ],
)
@pytest.mark.parametrize("kind", ["done", "question"])
def test_no_part_of_a_sentence_passes_for_the_whole(reply, kind):
    assert excerpt(reply, kind) == ""


@pytest.mark.parametrize(
    ("reply", "line"),
    [
        (
            "設定画面の読み込み処理と保存処理を全面的に書き直しましたが、"
            "本番環境での動作確認は残っています。",
            "本番環境での動作確認は残っています。",
        ),
        ("以下のファイルを変更しました：\n\n```\nsrc/app.ts\n```", ""),
        (
            "Os testes unitários passaram (os de integração não foram executados).",
            "Os testes unitários passaram, os de integração não foram executados.",
        ),
        (
            "Der Test schlägt beim 2. Durchlauf fehl, weil die Datenbank voll ist.",
            "Der Test schlägt beim 2. Durchlauf fehl, weil die Datenbank voll ist.",
        ),
        (
            "## Что сделано\n\n- Добавлена валидация\n- Обновлены зависимости",
            "Что сделано: Добавлена валидация, Обновлены зависимости.",
        ),
    ],
)
def test_a_line_is_whole_and_keeps_its_caveat(reply, line):
    assert excerpt(reply) == line


@pytest.mark.parametrize(
    "reply",
    [
        "Quer que eu atualize só o lodash? Ou atualizo todas as dependências?",
        "¿Borro la rama? ¿O la conservo?",
        "需要我提交这些改动吗？ 还是你想先看一下？",
    ],
)
def test_two_questions_in_a_row_are_said_together(reply):
    assert excerpt(reply, "question") == reply
