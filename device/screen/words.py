"""The words that give away a control which pays, confirms or speaks for the owner.

They are what apps write, whatever the owner's language, so none is translated. Each list covers lodger's
own languages and a few more. Chinese, Japanese and Korean stand apart, since no space bounds their words.
"""

import re

# Direction marks, and Arabic's optional vowels and stretching.
_ORNAMENTS = re.compile(r"[\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069\u064b-\u0652\u0640]")

CONFIRMS = re.compile(
    r"(ok|okay|yes|confirm|continue|proceed|next|submit|send|accept|agree|delete|remove"
    r"|ок|да|подтвердить|подтверждаю|продолжить|далее|отправить|принять|удалить"
    r"|نعم|حسنا|موافق|أوافق|تأكيد|متابعة|استمرار|التالي|[إأا]رسال|قبول|حذف|إزالة"
    r"|oke|ya|konfirmasi|lanjut(kan)?|berikutnya|selanjutnya|kirim|terima|setuju|hapus)\b"
    r"|[确確][定认認]|[是好]的?$|继续|繼續|下一步|提交|[发發]送|同意|接受|[删刪]除",
    re.I,
)
SUBSCRIBES = re.compile(
    r"subscribe|подписаться|оформить подписку|اشترا?ك|(ber)?langganan|订阅|訂閱|(立即)?开通", re.I
)

_ENDS_ACCOUNT = (
    r"(delete|close|deactivate|remove)( \w+){0,2} account|konto (löschen|schließen)"
    r"|(eliminar|borrar|excluir|supprimer)( \w+)? (cuenta|conta|compte)"
    r"|(удалить|закрыть|деактивировать)( \w+)? (аккаунт|уч[её]тную|профиль|сч[её]т)"
    r"|(حذف|إغلاق|تعطيل) (ال)?حساب|(hapus|tutup|nonaktifkan) akun|(注销|註銷|[删刪]除)[账帐帳賬]"
)
COSTLY = re.compile(
    r"\b(pay|buy|purchase|check ?out|donate|transfer|withdraw|top up|(order|book|rent) now"
    r"|(place|confirm|complete|submit|make|send)( \w+)? (order|payment|booking|bid)|send (money|funds)"
    r"|(be)?zahlen|kaufen|\w+pflichtig|überweisen|pagar|comprar|transferir|payer|acheter|paga|acquista"
    r"|(о|за)платить|купить|перевести|пополнить|вывести|пожертвовать|заказать|забронировать"
    r"|(оформить|подтвердить) (заказ|плат[её]ж|оплату|перевод|покупку)|к оплате|отправить деньги"
    r"|ادفع|(ال)?(دفع|شراء|تحويل)|اشتر\w*|سداد|سدد|تبرع|(اطلب|احجز) الآن|(تأكيد|إتمام|تقديم) (الطلب|الحجز)"
    r"|(سحب|شحن|[إأا]رسال) (ال)?([أا]موال|رصيد)"
    r"|bayar|beli|donasi|tarik (tunai|saldo|dana)|isi (saldo|ulang)|(pesan|sewa) sekarang|kirim (uang|dana)"
    r"|(buat|konfirmasi|selesaikan|lanjut(kan)?( ke)?) (pesanan|pembayaran|pembelian))\b"
    r"|支付|付款|购买|購買|[转轉][账帐帳]|提交[订訂][单單]|下[单單]|[结結][算账帳]|充值|提[现現]|捐款"
    rf"|購入|支払|결제|구매|{_ENDS_ACCOUNT}",
    re.I,
)
SPEAKS = re.compile(
    r"((re)?(send|post|tweet)|publish|reply|comment|share|submit|forward|invite|(voice |video )?call|dial"
    r"|(ab)?senden|posten|antworten|teilen|anrufen|enviar|publicar|responder|llamar|envoyer|publier|répondre"
    r"|appeler|invia|pubblica"
    r"|отправить|опубликовать|ответить|(про)?комментировать|поделиться|переслать|пригласить|позвонить"
    r"|вызов|(видео|аудио)звонок"
    r"|[إأا]رسال|أرسل|ا?نشر|(ال)?رد|تعليق|مشاركة|شارك|إعادة (ال)?(توجيه|إرسال|نشر)|دعوة|اتصال|اتصل|مكالمة"
    r"|kirim(kan)?|posting|terbitkan|publikasikan|balas|komentari|bagikan|teruskan|undang|panggil|telepon"
    r"|hubungi|panggilan (suara|video))( \S+){0,3}"
    r"|([发發][送布佈表]|傳送|回[复覆]|评论|分享|提交|[转轉][发發]|邀[请請]|呼叫|[拨撥][打号號]|(语音|视频)通话"
    r"|送信|投稿|보내기|전송|게시)\w{0,4}",
    re.I,
)

_CURRENCY = (
    r"(?:[$€£¥￥₹₽₩₺﷼元]|(?<![^\W\d])(?:USD|EUR|GBP|CHF|INR|AED|SAR|EGP|RUB|CNY|RMB|IDR|Rp\.?"
    r"|руб(?:\.|л\w+)?|ريال|درهم|جنيه|دينار|ر\.س\.?|د\.إ\.?|ج\.م\.?)(?![^\W\d]))"
)
AMOUNT = re.compile(rf"{_CURRENCY}\s?\d[\d.,٫٬]*|\d[\d.,٫٬]*(?:\s\d{{3}}[\d.,]*)?\s?{_CURRENCY}", re.I)
AT_STAKE = re.compile(f"{AMOUNT.pattern}|{_ENDS_ACCOUNT}", re.I)


def bare(text: str) -> str:
    """As the patterns expect it."""
    return _ORNAMENTS.sub("", text)
