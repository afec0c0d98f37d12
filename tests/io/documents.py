"""Small documents, written by other libraries than those that read them."""

import zipfile
from email.message import EmailMessage

import pytest

TITLE = "The Marsh Report"
SECTIONS = {
    "Early years": "Edda Marsh was born in Leeds, where the family kept a shop. She studied chemistry there.",
    "The firm": "Tom Reed joined in 2019. He still runs the plant & its <b> line.",
}


def pdf(path, sections=SECTIONS, **options):
    pytest.importorskip("pypdfium2")
    from html import escape

    from reportlab.lib.styles import getSampleStyleSheet
    from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

    def head_and_foot(canvas, document):
        canvas.drawString(72, 810, "Marsh Holdings")
        canvas.drawString(290, 30, str(document.page))

    styles = getSampleStyleSheet()
    story = [Paragraph(TITLE, styles["Title"])]
    for heading, text in sections.items():
        story += [Paragraph(heading, styles["Heading2"]), Paragraph(escape(text), styles["Normal"]), PageBreak()]
    SimpleDocTemplate(str(path), rightMargin=300, **options).build(story, head_and_foot, head_and_foot)
    return path


def docx(path):
    pytest.importorskip("mammoth")
    document = pytest.importorskip("docx").Document()
    document.add_heading(TITLE, 0)
    for heading, text in SECTIONS.items():
        document.add_heading(heading, 1)
        document.add_paragraph(text)
    document.save(path)
    return path


def body(sections):
    from html import escape

    return "".join(f"<h2>{heading}</h2>\n<p>{escape(text)}</p>" for heading, text in sections.items())


def html(path):
    head = f"<!DOCTYPE html><html><head><title>{TITLE}</title><style>p {{}}</style><script>he = 1 < 2</script></head>"
    path.write_text(f"{head}<body><div hidden>Unseen</div>{body(SECTIONS)}</body></html>", encoding="utf-8")
    return path


def epub(path, **more):
    files = {
        f"OEBPS/part {9 - n}.xhtml": f"<html>{body(dict([each]))}</html>" for n, each in enumerate(SECTIONS.items())
    }
    files["META-INF/container.xml"] = (
        '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
        '<rootfile full-path="OEBPS/book.opf"/></rootfiles></container>'
    )
    files["OEBPS/book.opf"] = (
        '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f'<metadata><dc:title>{TITLE}</dc:title></metadata><manifest><item id="b" href="part%208.xhtml"/>'
        '<item id="a" href="part%209.xhtml"/></manifest>'
        '<spine><itemref idref="a"/><itemref idref="b"/></spine></package>'
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        for name, content in sorted((files | more).items()):
            book.writestr(name, content)
    return path


def message(text="I sold the café. Did you see it?", subtype="plain", **options):
    made = EmailMessage()
    made["From"], made["To"] = '"Müller, Rosa" <rosa@example.org>', "Ben Ode <ben@example.org>"
    made["Date"], made["Subject"] = "Fri, 03 May 2024 09:30:00 +0200", "Das Café"
    made.set_content(text, subtype, **options)
    return made


WRITERS = {"pdf": pdf, "docx": docx, "epub": epub, "html": html}
